"""Version 1 stored a recipe and no layers. Here is what its recipes meant."""

from typing import Any

from ..encoding import upgrade_encoder


def from_version_1(description: dict[str, Any]) -> dict[str, Any]:
    recipe, classes, encoder = (description[key] for key in ("recipe", "classes", "encoder"))
    layers = _layers(recipe, description["features"], len(classes))
    network = {
        "task": {"kind": "classification", "classes": len(classes)},
        "layers": layers,
        "image": recipe["image_shape"],
        "share": 1.0,
        "matrices": [f"layer{depth}" for depth in range(len(layers))],
    }
    return {
        "classes": classes,
        "recipe": recipe,
        "networks": [network],
        "encoder": encoder and {"kind": "table", **upgrade_encoder(encoder)},
        "decision": None,
        "interval": None,
    }


def _layers(recipe: dict[str, Any], inputs: int, classes: int) -> list[dict[str, Any]]:
    layers = []
    image, side, activation = recipe["image_shape"], recipe["kernel_size"], recipe["activation"]
    for channels in recipe["conv"]:
        sizes = {"image": image, "channels": channels, "side": side}
        layers.append({"kind": "convolution", **sizes, "activation": activation})
        image = [(image[0] - side + 1) // 2, (image[1] - side + 1) // 2, channels]
        inputs = image[0] * image[1] * channels
    units = 1 if classes == 2 and recipe["output"] == "auto" else classes
    last = "sigmoid" if recipe["output"] == "sigmoid-softmax" else "identity"
    for outputs, function in [*((size, activation) for size in recipe["hidden"]), (units, last)]:
        layers.append(
            {"kind": "dense", "inputs": inputs, "outputs": outputs, "activation": function}
        )
        inputs = outputs
    return layers
