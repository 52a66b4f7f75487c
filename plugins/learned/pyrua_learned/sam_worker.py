"""Runs SAM 2 or SAM 3 in a process of its own: `python sam_worker.py MODEL [DEVICE]`.

It imports nothing of pyrua, so it can run in another environment. A request is a line of JSON and then the
picture's bytes; the answer is a line of JSON. Scaling and scoring are done here as Transformers' processors
do them, because those need torchvision.
"""

import json
import os
import sys
from typing import Any

import torch
import transformers
from torch.nn.functional import interpolate

SAM2_SCALING = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)  # each colour's mean and deviation
SAM3_SCALING = (0.5, 0.5, 0.5), (0.5, 0.5, 0.5)
TEXT_TOKENS, MOST_MASKS = 32, 24


class SamModel:
    """SAM 2 takes pixels and boxes. SAM 3 takes text too, and loads each of its two models when needed."""

    def __init__(self, name: str, device: str | None) -> None:
        self.name, self.device = name, device or ("cuda" if torch.cuda.is_available() else "cpu")
        self.third = transformers.AutoConfig.from_pretrained(name).model_type.startswith("sam3")
        self._models: dict[str, Any] = {}
        self._embedded: tuple[bytes, Any] = b"", None

    def segment(self, request: dict[str, Any], picture: bytes) -> list[dict[str, Any]]:
        width, height = request["size"]
        logits, scores = (self._by_text if request["text"] else self._by_place)(request, picture)
        masks = []
        for index in scores.argsort(descending=True)[:MOST_MASKS]:
            if scores[index] >= request["min_score"]:
                mask = interpolate(logits[index][None, None].float(), (height, width), mode="bilinear") > 0
                masks.append({"score": float(scores[index]), "runs": _runs(mask.flatten().cpu())})
        return masks

    def _by_text(self, request: dict[str, Any], picture: bytes) -> tuple[Any, Any]:
        if not self.third:
            raise ValueError(f"text needs SAM 3, and {self.name} takes only a pixel or bounds")
        model = self._model("Sam3Model")
        words = transformers.AutoTokenizer.from_pretrained(self.name)(
            request["text"],
            return_tensors="pt",
            padding="max_length",
            truncation=True,
            max_length=TEXT_TOKENS,
        ).to(self.device)
        pixels = self._scaled(picture, request["size"], model.config.vision_config.backbone_config.image_size)
        found = model(pixel_values=pixels, input_ids=words.input_ids, attention_mask=words.attention_mask)
        return found.pred_masks[0], found.pred_logits[0].sigmoid() * found.presence_logits[0].sigmoid()

    def _by_place(self, request: dict[str, Any], picture: bytes) -> tuple[Any, Any]:
        """The best of the model's guesses at what is meant."""
        model = self._model("Sam3TrackerModel" if self.third else "Sam2Model")
        side = model.config.prompt_encoder_config.image_size
        if self._embedded[0] != picture:
            self._embedded = picture, model.get_image_embeddings(self._scaled(picture, request["size"], side))
        scale, prompts = side / torch.tensor(request["size"]), {}
        if request["pixel"]:
            prompts["input_points"] = (torch.tensor(request["pixel"]) * scale).view(1, 1, 1, 2)
            prompts["input_labels"] = torch.ones((1, 1, 1), dtype=torch.long)
        if request["bounds"]:
            prompts["input_boxes"] = (torch.tensor(request["bounds"]) * scale.repeat(2)).view(1, 1, 4)
        prompts = {key: value.to(self.device) for key, value in prompts.items()}
        found = model(image_embeddings=self._embedded[1], multimask_output=True, **prompts)
        best = found.iou_scores[0, 0].argmax()[None]
        return found.pred_masks[0, 0, best], found.iou_scores[0, 0, best]

    def _model(self, kind: str) -> Any:
        if kind not in self._models:
            self._models[kind] = getattr(transformers, kind).from_pretrained(self.name).to(self.device).eval()
        return self._models[kind]

    def _scaled(self, picture: bytes, size: list[int], side: int) -> Any:
        rgb = torch.frombuffer(bytearray(picture), dtype=torch.uint8).view(1, size[1], size[0], 3)
        square = interpolate(rgb.permute(0, 3, 1, 2) / 255, (side, side), mode="bilinear", antialias=True)
        mean, deviation = torch.tensor(SAM3_SCALING if self.third else SAM2_SCALING).view(2, 3, 1, 1)
        return ((square - mean) / deviation).to(self.device)


def _runs(mask: Any) -> list[int]:
    """The lengths of a flat mask's runs, of which the first is outside it."""
    changes = torch.diff(mask, prepend=torch.tensor([False])).nonzero().flatten()
    return list(torch.diff(changes, prepend=torch.tensor([0]), append=torch.tensor([len(mask)])).tolist())


def main(name: str, device: str | None = None) -> None:
    answers, sam = os.fdopen(os.dup(1), "w"), None
    os.dup2(2, 1)
    for line in sys.stdin.buffer:
        request = json.loads(line)
        picture = sys.stdin.buffer.read(3 * request["size"][0] * request["size"][1])
        try:
            with torch.inference_mode():
                sam = sam or SamModel(name, device)
                answer: dict[str, Any] = {"masks": sam.segment(request, picture)}
        except Exception as error:
            answer = {"error": str(error)[:1000]}
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
