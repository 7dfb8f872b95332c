"""Writing from the cache gives what reading everything again gives."""

import pupils
import pytest
import torch
from media import noise

from longear.models.omni.generation import PrefixCache, greedy, sampled, write
from longear.models.omni.loading import load
from longear.reasoning import Grounding, protocol
from longear.reasoning.protocol import tools

REPLY = [{"role": "tool", "content": protocol.TOOL_REPLY}]


@pytest.fixture(scope="module")
def omni():
    return load(pupils.untaught()).requires_grad_(False)


def begun(prefix_cache: PrefixCache, query: str):
    return prefix_cache.begin([protocol.opening(Grounding(query), pupils.WHOLE)], tools())


def stock_turn(omni, example, limit: int) -> list[int]:
    """transformers' own `generate`, on a fresh encoding of all the audio."""
    factors = [example.factor] + [1] * len(example.audios)
    audio = torch.cat(omni.listen(list(zip(example.audios, factors, strict=False))))
    ids = torch.tensor(example.ids)
    embedded = omni.embed(ids)
    embedded[(ids == omni.thinker.config.audio_token_id) & ~torch.tensor(example.own)] = audio
    mask = torch.ones(1, len(ids), dtype=torch.long)
    turn = omni.thinker.generate(
        inputs_embeds=embedded[None], attention_mask=mask, max_new_tokens=limit
    )
    return turn[0].tolist()


@pytest.mark.parametrize("factor", [1, 2, 8])
def test_rounds_and_queries_from_the_cache_are_what_stock_generate_writes(omni, factor):
    prefix_cache, turns = PrefixCache(omni, omni.chat.features(noise(12)), factor), set()
    for query in ("a cough", "the second time that someone laughs"):
        conversation = begun(prefix_cache, query)
        for seconds in (2.5, 0.4, 1):
            before = conversation.example
            write([conversation], greedy, 8)
            turn = conversation.example.ids[len(before.ids) :]
            assert list(turn) == stock_turn(omni, before, 8)
            conversation.tell(REPLY, [omni.chat.features(noise(seconds), crop=True)])
            turns.add(turn)
    assert len(turns) > 3  # The context does decide what is written.


def test_each_row_of_a_ragged_batch_draws_from_the_chances_that_training_scores(omni):
    """Two recordings, rows that stop at different times, and turns longer than the cache's room."""
    listeners = [PrefixCache(omni, omni.chat.features(noise(n, seed=n)), 2) for n in (3, 5)]
    rows = [begun(prefix_cache, "beep" * n) for prefix_cache in listeners for n in (1, 4, 2)]
    chances: list[list[float]] = [[] for _ in rows]
    stop, audio = (omni.chat.special[token] for token in ("<|im_end|>", "<|audio_pad|>"))
    for lengths in ([3, 70, 1, 9, 2, 80], [5, 1, 4, 2, 6, 3]):
        draw, steps = sampled(0), iter(range(1, 100))

        def choose(logits, lengths=lengths, draw=draw, steps=steps):
            step = next(steps)
            live = [row for row, length in enumerate(lengths) if length >= step]
            tokens = draw(logits[:, :256]) if step != 2 else torch.full((len(live),), audio)
            tokens[torch.tensor([lengths[row] == step for row in live])] = stop
            for row, token, chance in zip(live, tokens, logits.log_softmax(-1), strict=True):
                chances[row].append(float(chance[token]))
            return tokens

        write(rows, choose, 100)
        for n, row in enumerate(rows):
            row.tell(REPLY, [omni.chat.features(noise(0.5 + n / 3), crop=True)])
    scored = omni([row.example for row in rows])
    torch.testing.assert_close(
        scored, torch.tensor([n for row in chances for n in row]), atol=1e-4, rtol=0
    )


def test_sampling_follows_the_distribution_at_its_temperature():
    logits = torch.tensor([0.1, 0.0, 0.9]).log().expand(4000, 3)
    for temperature, share in ((1.0, 0.1), (2.0, 0.25)):
        counts = sampled(0, temperature)(logits).bincount() / len(logits)
        assert counts.tolist() == pytest.approx([share, 0, 1 - share], abs=0.02)
