"""Slow, plain models. One is a dict from a tuple of words to (log10 probability, back-off)."""

import math
from collections import Counter, defaultdict

LN_10 = math.log(10)


def back_off(entries, history, word):
    if (*history, word) in entries:
        return entries[(*history, word)][0]
    return entries.get(history, (0, 0))[1] + back_off(entries, history[1:], word)


def token_scores(entries, order, words, bos=True, eos=True):
    tokens = ["<s>"] * bos + [w if (w,) in entries else "<unk>" for w in words] + ["</s>"] * eos
    return [
        LN_10 * back_off(entries, tuple(tokens[max(0, i - order + 1) : i]), tokens[i])
        for i in range(bos, len(tokens))
    ]


def entries_of(model):
    return {
        tuple(model.vocabulary.decode(words)): (float(log_prob) / LN_10, float(backoff) / LN_10)
        for ngrams in model.ngrams()
        for words, log_prob, backoff in zip(*ngrams, strict=True)
    }


def arpa_text(entries, order):
    sections = [[gram for gram in entries if len(gram) == n] for n in range(1, order + 1)]
    lines = ["\\data\\", *(f"ngram {n}={len(grams)}" for n, grams in enumerate(sections, 1))]
    for n, grams in enumerate(sections, 1):
        lines += ["", f"\\{n}-grams:"]
        for gram in grams:
            log_prob, backoff = entries[gram]
            lines.append(f"{log_prob}\t{' '.join(gram)}" + (f"\t{backoff}" if backoff else ""))
    return "\n".join([*lines, "", "\\end\\", ""])


def discounts_of(counts):
    n = Counter(counts)
    if n[1] and n[2] and n[3]:
        y = n[1] / (n[1] + 2 * n[2])
        discounts = [1 - 2 * y * n[2] / n[1], 2 - 3 * y * n[3] / n[2], 3 - 4 * y * n[4] / n[3]]
        if min(discounts) > 1e-6:
            return [0, *discounts]
    return [0, 0.5, 1, 1.5]


def kneser_ney(sentences, order, thresholds):
    raw, before = Counter({("<unk>",): 0}), defaultdict(set)
    for sentence in sentences:
        tokens = ("<s>", *sentence, "</s>")
        for n in range(1, order + 1):
            raw.update(tokens[i : i + n] for i in range(len(tokens) - n + 1))
    del raw[("<s>",)]
    for gram in raw:
        before[gram[1:]].add(gram[0])
    kept = {gram for gram in raw if raw[gram] > thresholds[len(gram) - 1]} | {("<unk>",), ("</s>",)}
    probs, weights = {(): 1 / sum(len(gram) == 1 for gram in kept), ("<s>",): 1}, {}
    for n in range(1, order + 1):
        contexts = defaultdict(dict)
        for gram in (gram for gram in raw if len(gram) == n):
            is_raw = n == order or gram[0] == "<s>"
            contexts[gram[:-1]][gram] = raw[gram] if is_raw else len(before[gram])
        discounts = discounts_of(c for counts in contexts.values() for c in counts.values())
        for context, counts in contexts.items():
            total = sum(counts.values())
            freed = sum(discounts[min(c, 3)] if g in kept else c for g, c in counts.items())
            weights[context] = freed / total
            for gram in kept.intersection(counts):
                own = (counts[gram] - discounts[min(counts[gram], 3)]) / total
                probs[gram] = own + weights[context] * probs[gram[1:]]
    return {g: (math.log10(p), math.log10(weights.get(g, 1))) for g, p in probs.items() if g}
