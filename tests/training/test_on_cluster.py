import shutil

from slt import train
from slt.core.cluster import Cluster
from slt.model.model import Model


def test_a_cluster_trains_and_tunes_the_same_model(
    slt, cluster, write, pairs, tmp_path, monkeypatch
):
    sent, spread = set(), Cluster.spread

    def noting(self, function, jobs):
        sent.add(getattr(function, "func", function).__name__)
        return spread(self, function, jobs)

    monkeypatch.setattr(Cluster, "spread", noting)
    corpus, dev = write("corpus", pairs[100:]), write("dev", pairs[:100])
    models = []
    for scheduler in (None, cluster.scheduler_address):
        model = tmp_path / "model"
        train("en", "de", corpus, dev=dev, output=model, enrichers=False, scheduler=scheduler)
        where = ["--scheduler", scheduler] if scheduler else []
        status, _, notes = slt("tune", model, "--input", f"{dev}.en", "--ref", f"{dev}.de", *where)
        assert status == 0
        (entry,) = Model(model).components.values()  # It has each file's checksum.
        models.append((notes, entry | {"folder": "named at random"}))
        shutil.rmtree(model)
    assert models[0] == models[1]
    assert sent == {"_count", "score", "_decode_batch", "_pool"}
