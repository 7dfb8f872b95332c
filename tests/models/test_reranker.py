import numpy as np

from longear.models.reranker import MS_MARCO, CrossEncoder

QUERY = "How long does the battery last?"
PASSAGES = ["One charge gives you about nine hours.", "The café opens at noon.", "word " * 200]


def test_int8_scores_are_close_to_those_of_transformers():
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    batch = AutoTokenizer.from_pretrained(MS_MARCO)(
        [QUERY] * len(PASSAGES), PASSAGES, padding=True, return_tensors="pt"
    )
    with torch.no_grad():
        reference = AutoModelForSequenceClassification.from_pretrained(MS_MARCO)(**batch).logits
    np.testing.assert_allclose(CrossEncoder()(QUERY, PASSAGES), reference[:, 0], atol=0.3)


def test_texts_longer_than_the_model_can_read_are_cut():
    assert np.isfinite(CrossEncoder()("why " * 600, ["because " * 600])).all()
