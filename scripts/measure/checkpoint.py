"""Time ten queries of three rounds on one long recording: the cache against the authors' method.

    python scripts/measure/checkpoint.py [--checkpoint NAME] [--minutes 15] [--device cuda]

Their method, at every round, makes the features of all the audio, encodes it, and has stock
`generate` read the whole conversation. Both write greedily, and their tokens are compared.
Without `--checkpoint` the model is a small one with random weights, which calls no tool, so for any
model the crops are drawn from a seed and the turns are cut at `--tokens`.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import torch

from longear.audio import RATE, Source
from longear.models.omni.chat import AUDIO, TEXT_END, TURN_END
from longear.models.omni.generation import PrefixCache, greedy, write
from longear.models.omni.loading import load
from longear.models.omni.small import Sizes, make_small
from longear.reasoning import Grounding, protocol
from longear.span import Span

QUERIES, ROUNDS, CROP = 10, 3, 30  # the crop in seconds
REPLY = [{"role": "tool", "content": protocol.TOOL_REPLY}]
TALK = Path(__file__).parents[2] / "examples/talk.opus"


def cached(omni, recording, queries, factor, tokens):
    prefix_cache = PrefixCache(omni, omni.chat.features(recording), factor)
    for opening, crops in queries:
        conversation = prefix_cache.begin([opening], protocol.tools())
        for crop in [*crops, None]:
            before = len(conversation.example.ids)
            write([conversation], greedy, tokens)
            yield list(conversation.example.ids[before:])
            if crop is not None:
                conversation.tell(REPLY, [omni.chat.features(crop, crop=True)])


def authors(omni, recording, queries, factor, tokens):
    chat, end = omni.chat, omni.chat.special[TURN_END]
    for opening, crops in queries:
        ids, slots, audios = [], [], [recording]
        for crop in [*crops, None]:
            heard = encoded(omni, audios, factor)
            messages = REPLY if ids else [opening]
            told = chat.told(messages, [len(heard[-1])], protocol.tools(), opening=not ids)
            slots += [n for n, token in enumerate(told, len(ids)) if token == chat.special[AUDIO]]
            embedded = omni.embed(torch.tensor(ids + told))
            embedded[slots] = torch.cat(heard)
            turn = generated(omni, embedded[None], tokens)
            yield turn
            ids += told + turn + [end] * (turn[-1] != end)
            audios.append(crop)


def encoded(omni, audios, factor):
    """Each audio's features are made alone, which spares the stock processor's padding of crops."""
    mels = [omni.chat.features(audio, crop=n > 0) for n, audio in enumerate(audios)]
    return omni.listen([(mel, 1 if n else factor) for n, mel in enumerate(mels)])


def generated(omni, embedded, tokens):
    return omni.thinker.generate(
        inputs_embeds=embedded,
        attention_mask=torch.ones(embedded.shape[:2], dtype=torch.long, device=omni.device),
        max_new_tokens=tokens,
        do_sample=False,
        eos_token_id=[omni.chat.special[TURN_END], omni.chat.special[TEXT_END]],
    )[0].tolist()


def small(device):
    """Random weights. Its attention is sharpened, or it would write the same whatever it heard."""
    prompt = protocol.prompt(Grounding("the sound"), Span(0, 1))
    with tempfile.TemporaryDirectory() as folder:
        texts = [prompt, protocol.TOOL_REPLY, repr(protocol.tools())]
        make_small(Path(folder), Sizes(spread=0.1), texts)
        omni = load(folder, device).requires_grad_(False)
    for name, weight in omni.named_parameters():
        if name.endswith("q_norm.weight"):
            weight *= 4
    return omni


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--checkpoint")
    parser.add_argument("--audio", default=TALK, help="repeated up to --minutes")
    parser.add_argument("--minutes", type=float, default=15)
    parser.add_argument("--tokens", type=int, default=64, help="the most in a turn")
    parser.add_argument("--downsample", type=int, default=2)
    parser.add_argument("--device")
    given = parser.parse_args()
    omni = load(given.checkpoint, given.device) if given.checkpoint else small(given.device)
    samples = np.concatenate([block.samples for block in Source(given.audio).blocks()])
    recording = np.resize(samples, round(given.minutes * 60 * RATE))
    whole = Span(0, len(recording) / RATE)
    starts = np.random.default_rng(0).integers(
        len(recording) - CROP * RATE, size=(QUERIES, ROUNDS - 1)
    )
    queries = [
        (
            protocol.opening(Grounding(f"sound {n}"), whole),
            [recording[s : s + CROP * RATE] for s in row],
        )
        for n, row in enumerate(starts)
    ]
    turns, seconds = {}, {}
    for method in (cached, authors):
        began, used = time.perf_counter(), time.process_time()
        with torch.no_grad():
            turns[method] = list(method(omni, recording, queries, given.downsample, given.tokens))
        seconds[method] = clock, cpu = time.perf_counter() - began, time.process_time() - used
        print(f"{method.__name__}: {clock:.1f} s, {cpu:.1f} s of CPU")
    same = sum(a == b for a, b in zip(turns[cached], turns[authors], strict=True))
    distinct, written = len(set(map(tuple, turns[cached]))), sum(map(len, turns[cached]))
    print(f"{same} of {QUERIES * ROUNDS} turns the same ({distinct} distinct, {written} tokens)")
    clock, cpu = np.divide(seconds[authors], seconds[cached])
    print(f"{clock:.1f} times as fast by the clock, {cpu:.1f} by CPU time")


if __name__ == "__main__":
    main()
