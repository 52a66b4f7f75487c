"""Runs SAM 2 or SAM 3 in a process of its own: `python sam_worker.py MODEL DEVICE DETECTOR`.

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

Scaling = tuple[tuple[float, ...], tuple[float, ...]]  # each colour's mean and deviation

SAM2_SCALING = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
SAM3_SCALING = (0.5, 0.5, 0.5), (0.5, 0.5, 0.5)
CLIP_SCALING = (0.48145466, 0.4578275, 0.40821073), (0.26862954, 0.26130258, 0.27577711)
SAM3_SCORE, DETECTOR_SCORE = 0.3, 0.02  # the least score of a match, unless one is given
MOST_MASKS = 24
MOST_BOXES = 6
KEPT_PICTURES = 4


class SamModel:
    """SAM 2 takes pixels and boxes. Text goes to SAM 3, or to a detector whose boxes SAM then outlines."""

    def __init__(self, name: str, device: str, detector: str) -> None:
        self.name = name
        self.detector = detector
        self.device = device or ("cuda" if torch.cuda.is_available() else "cpu")
        self.third = transformers.AutoConfig.from_pretrained(name).model_type.startswith("sam3")
        self._models: dict[str, Any] = {}
        self._embeddings: dict[bytes, Any] = {}

    def segment(self, request: dict[str, Any], picture: bytes) -> list[dict[str, Any]]:
        width, height = size = request["size"]
        least = request["min_score"]
        if not request["text"]:
            logits, scores = self._by_place(picture, size, request["pixel"], request["bounds"])
        elif self.detector:
            logits, scores = self._by_detector(picture, size, request["text"], least)
        else:
            logits, scores = self._by_text(picture, size, request["text"])
            least = SAM3_SCORE if least is None else least
        masks = []
        for index in scores.argsort(descending=True)[:MOST_MASKS]:
            if scores[index] >= (least or 0):
                mask = interpolate(logits[index][None, None].float(), (height, width), mode="bilinear") > 0
                masks.append({"score": float(scores[index]), "runs": _runs(mask.flatten().cpu())})
        return masks

    def _by_text(self, picture: bytes, size: list[int], text: str) -> tuple[Any, Any]:
        if not self.third:
            raise ValueError(f"text needs SAM 3 or a detector, and {self.name} takes only a pixel or bounds")
        model = self._model("Sam3Model", self.name)
        pixels = self._scaled(
            picture, size, model.config.vision_config.backbone_config.image_size, SAM3_SCALING
        )
        found = model(pixel_values=pixels, **self._tokens(self.name, text, 32))
        return found.pred_masks[0], found.pred_logits[0].sigmoid() * found.presence_logits[0].sigmoid()

    def _by_detector(
        self, picture: bytes, size: list[int], text: str, least: float | None
    ) -> tuple[Any, Any]:
        """SAM's best mask in each of the detector's boxes that scores at least half as well as its first."""
        model = self._model("OwlViTForObjectDetection", self.detector)
        pixels = self._scaled(picture, size, model.config.vision_config.image_size, CLIP_SCALING)
        found = model(pixel_values=pixels, **self._tokens(self.detector, f"a photo of a {text}", 16))
        scores, best = found.logits[0, :, 0].sigmoid().cpu().topk(MOST_BOXES)
        kept = scores >= max(DETECTOR_SCORE if least is None else least, scores[0] / 2)
        logits = []
        for center, sides in found.pred_boxes[0].cpu()[best[kept]].view(-1, 2, 2) * torch.tensor(size):
            bounds = torch.cat([center - sides / 2, center + sides / 2]).tolist()
            guesses, qualities = self._by_place(picture, size, None, bounds)
            logits.append(guesses[qualities.argmax()])
        return logits, scores[kept]

    def _by_place(self, picture: bytes, size: list[int], pixel: Any, bounds: Any) -> tuple[Any, Any]:
        """The model's guesses at what is meant: a part of an object, the whole, and what it is a part of."""
        model = self._model("Sam3TrackerModel" if self.third else "Sam2Model", self.name)
        side = model.config.prompt_encoder_config.image_size
        if picture not in self._embeddings:
            pixels = self._scaled(picture, size, side, SAM3_SCALING if self.third else SAM2_SCALING)
            self._embeddings = dict(list(self._embeddings.items())[1 - KEPT_PICTURES :])
            self._embeddings[picture] = model.get_image_embeddings(pixels)
        scale = side / torch.tensor(size)
        prompts = {}
        if pixel:
            prompts["input_points"] = (torch.tensor(pixel) * scale).view(1, 1, 1, 2)
            prompts["input_labels"] = torch.ones((1, 1, 1), dtype=torch.long)
        if bounds:
            prompts["input_boxes"] = (torch.tensor(bounds) * scale.repeat(2)).view(1, 1, 4)
        prompts = {key: value.to(self.device) for key, value in prompts.items()}
        found = model(image_embeddings=self._embeddings[picture], multimask_output=True, **prompts)
        return found.pred_masks[0, 0], found.iou_scores[0, 0]

    def _tokens(self, name: str, text: str, count: int) -> dict[str, Any]:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        words = tokenizer(text, return_tensors="pt", padding="max_length", truncation=True, max_length=count)
        return {key: words[key].to(self.device) for key in ("input_ids", "attention_mask")}

    def _model(self, kind: str, name: str) -> Any:
        if kind not in self._models:
            self._models[kind] = getattr(transformers, kind).from_pretrained(name).to(self.device).eval()
        return self._models[kind]

    def _scaled(self, picture: bytes, size: list[int], side: int, scaling: Scaling) -> Any:
        rgb = torch.frombuffer(bytearray(picture), dtype=torch.uint8).view(1, size[1], size[0], 3)
        square = interpolate(rgb.permute(0, 3, 1, 2) / 255, (side, side), mode="bilinear", antialias=True)
        mean, deviation = torch.tensor(scaling).view(2, 3, 1, 1)
        return ((square - mean) / deviation).to(self.device)


def _runs(mask: Any) -> list[int]:
    """The lengths of a flat mask's runs, of which the first is outside it."""
    changes = torch.diff(mask, prepend=torch.tensor([False])).nonzero().flatten()
    return list(torch.diff(changes, prepend=torch.tensor([0]), append=torch.tensor([len(mask)])).tolist())


def main(name: str, device: str, detector: str) -> None:
    """An empty `device` is the default one, and an empty `detector` none."""
    answers = os.fdopen(os.dup(1), "w")
    sam = None
    os.dup2(2, 1)
    for line in sys.stdin.buffer:
        request = json.loads(line)
        picture = sys.stdin.buffer.read(3 * request["size"][0] * request["size"][1])
        try:
            with torch.inference_mode():
                sam = sam or SamModel(name, device, detector)
                answer: dict[str, Any] = {"masks": sam.segment(request, picture)}
        except Exception as error:
            answer = {"error": str(error)[:1000]}
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
