from xml.etree import ElementTree

import pytest

from slt.evaluation.plots import bar_chart, line_chart

NAME = '<b a="1">&\x01'


def test_bars_are_in_proportion_and_names_stay_text():
    chart = ElementTree.fromstring(bar_chart([NAME, "b"], {NAME: [10, 30]}, title=NAME))
    short, long = (float(bar.get("width")) for bar in chart.findall("{*}rect[{*}title]"))
    assert long == pytest.approx(3 * short, rel=0.01)
    assert '<b a="1">&\ufffd' in [text.text for text in chart.findall("{*}text")]


@pytest.mark.parametrize("points", [[], [(1, 5)], [(2, 31.6), (0, 31.4), (-1, 31.4)]])
def test_points_lie_inside_the_chart(points):
    chart = ElementTree.fromstring(line_chart({NAME: points}, x_label=NAME, y_label=NAME))
    circles = chart.findall("{*}circle")
    assert len(circles) == len(points)
    for circle in circles:
        assert 0 < float(circle.get("cx")) < float(chart.get("width"))
        assert 0 < float(circle.get("cy")) < float(chart.get("height"))
