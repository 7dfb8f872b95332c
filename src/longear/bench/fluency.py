"""FENSE's fluency checker: a BERT classifier whose last output is the chance of any error."""

import re
from pathlib import Path

from longear.errors import ModelError, require_extra

MAX_TOKENS = 64  # The checker was trained on, and is run on, no more than this.


class FluencyChecker:
    """Reads the authors' checkpoint: `model_type`, `num_classes` and `state_dict`."""

    def __init__(self, checkpoint: Path) -> None:
        require_extra("fense", "--fluency", "torch", "transformers")
        import torch
        from transformers import AutoConfig, AutoModel, AutoTokenizer

        try:
            saved = torch.load(checkpoint, map_location="cpu", weights_only=True)
            config = AutoConfig.from_pretrained(saved["model_type"])
            self._tokenizer = AutoTokenizer.from_pretrained(saved["model_type"])
            self._encoder = AutoModel.from_config(config)
            self._head = torch.nn.Linear(config.hidden_size, saved["num_classes"])
            # A buffer that transformers stopped saving in 4.31.
            saved["state_dict"].pop("encoder.embeddings.position_ids", None)
            model = torch.nn.ModuleDict({"encoder": self._encoder, "clf": self._head})
            model.load_state_dict(saved["state_dict"])
        except Exception as error:  # Unpickling, the hub and PyTorch share no error class.
            cause = str(error).partition("\n")[0]
            raise ModelError(
                f"cannot load the fluency checker {checkpoint} ({cause}); "
                "give FENSE's echecker_clotho_audiocaps_base.ckpt"
            ) from error
        model.eval().requires_grad_(False)

    def __call__(self, caption: str) -> float:
        words = re.sub(r"[^\w\s]", "", caption).lower()
        tokens = self._tokenizer(words, truncation=True, max_length=MAX_TOKENS, return_tensors="pt")
        summary = self._encoder(**tokens).last_hidden_state[0, 0]
        return float(self._head(summary)[-1].sigmoid())
