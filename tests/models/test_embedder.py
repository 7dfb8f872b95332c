import gc
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from longear.models.arrays import unit
from longear.models.embedder import MAX_TOKENS, MULTILINGUAL, Embedder

TEXTS = [
    "She explains why the launch slipped by three weeks.",
    "发布会为什么推迟了三个星期？",
    "Ünïcödé  spacing,\tﬁ ligatures, ＦＵＬＬ width, 🦻🦻 and 繁體字 𠀀",
    "antidisestablishmentarianism " * 60,
    "",
]


@pytest.fixture(scope="module")
def reference():
    import torch
    from transformers import AutoModel, AutoTokenizer

    batch = AutoTokenizer.from_pretrained(MULTILINGUAL)(
        TEXTS, padding=True, truncation=True, max_length=MAX_TOKENS, return_tensors="pt"
    )
    with torch.no_grad():
        states = AutoModel.from_pretrained(MULTILINGUAL)(**batch).last_hidden_state
    return unit((states * batch["attention_mask"][..., None]).sum(1).numpy())


def test_exact_embeddings_equal_those_of_transformers(reference):
    np.testing.assert_allclose(Embedder(exact=True)(TEXTS), reference, atol=1e-4)


def test_int8_embeddings_point_the_same_way(reference):
    assert (Embedder()(TEXTS) * reference).sum(1).min() > 0.99


def test_an_embedding_does_not_depend_on_the_other_texts():
    embedder = Embedder()
    np.testing.assert_array_equal(embedder(TEXTS)[1], embedder(TEXTS[1:2])[0])


def test_threads_may_tokenise_at_once_while_garbage_is_collected():
    """Before Python 3.11.8, a switch of threads within `np.load` raises a `SystemError`."""
    pieces, thresholds = Embedder().tokenize, gc.get_threshold()
    pieces([])
    gc.set_threshold(20)
    gc.callbacks.append(lambda *_: time.sleep(1e-4))
    try:
        with ThreadPoolExecutor(2) as pool:
            found = list(pool.map(pieces, [TEXTS[:1]] * 100))
    finally:
        gc.callbacks.pop()
        gc.set_threshold(*thresholds)
    assert found == [pieces(TEXTS[:1])] * 100


def test_no_texts_give_no_rows():
    assert Embedder()([]).shape == (0, 384)
