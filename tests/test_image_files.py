"""Folders of pictures as people have them, and the encoding that a model stores."""

import json
import os
import struct
import zlib

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps

from nnet.core.errors import NnetError
from nnet.core.image_encoding import ImageEncoder
from nnet.core.images import Images, default_size, resized
from nnet.core.readers.image_sets import read_training_images

GREY = np.zeros((12, 8), np.uint8)
GREY[2:9, 2:4], GREY[2:4, 4:7] = 200, 120


def save(root, *names, pixels=GREY):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(root / name, "PNG")
    return root


def classes_of(images):
    names = [*images.classes, None]
    return {name: names[label] for name, label in zip(images.names, images.labels, strict=True)}


def fitted(root):
    images, _ = read_training_images(root)
    return ImageEncoder.fit(images), images


def rows(pixels, shape=(12, 8, 1)):
    pixels = np.asarray(pixels, np.float32).reshape(len(pixels), -1)
    return Images("rows", pixels, shape, np.zeros(len(pixels), int), ("a",))


def test_classes_are_the_first_level_that_branches(tmp_path):
    root = tmp_path / "archive" / "pets"
    save(root, "cat/10.PNG", "cat/9.png", "cat/old/deep/x", "cafe\u0301/猫.JPG", "cover.png")
    save(root, ".cache/a.png", "__MACOSX/cat/a.png", "cat/._9.png", "pets-study/figures/a.png")
    for stray in "cat/.DS_Store", "cat/Thumbs.db", "cat/notes.txt", "pets-study/.nnet-report.json":
        (root / stray).write_text("words")
    (root / "empty").mkdir()
    os.mkfifo(root / "cat" / "pipe")
    for name, target in ("up", ".."), ("top", tmp_path.parent), ("self", "self"), ("no", "gone"):
        (root / "cat" / name).symlink_to(target)
    images, test = read_training_images(tmp_path)
    found = [(name.removeprefix("archive/pets/"), one) for name, one in classes_of(images).items()]
    assert found == [
        ("cafe\u0301/猫.JPG", "caf\xe9"),
        ("cat/9.png", "cat"),
        ("cat/10.PNG", "cat"),
        ("cat/old/deep/x", "cat"),
    ]
    assert test is None
    assert ["cover.png" in caution.text for caution in images.cautions] == [True]


def test_a_linked_class_folder_and_a_name_that_is_not_utf8(tmp_path):
    save(tmp_path, "set/a/1.png", os.fsdecode(b"elsewhere/caf\xe9.png"))
    (tmp_path / "set" / "b").symlink_to(tmp_path / "elsewhere")
    images, _ = read_training_images(tmp_path / "set")
    assert classes_of(images) == {"a/1.png": "a", "b/caf\\xe9.png": "b"}


@pytest.mark.parametrize(
    ("others", "train", "test"),
    [
        (["Test/a/1.png"], [], ["Test/a/1.png"]),
        (["val/b/1.png", "test/a/1.png"], ["val/b/1.png"], ["test/a/1.png"]),
        (["valid/b/1.png", "test/images/1.png"], [], ["valid/b/1.png"]),
        (["seg_test/seg_test/b/1.png", "pred/1.png"], [], ["seg_test/seg_test/b/1.png"]),
        (["test/1.png"], [], None),
    ],
)
def test_parts_above_the_classes(tmp_path, others, train, test):
    own = ["train/a/1.png", "train/b/1.png"]
    images, tests = read_training_images(save(tmp_path, *own, *others))
    assert classes_of(images) == {name: name[-7] for name in own + train}
    assert (tests and classes_of(tests)) == (test and {name: name[-7] for name in test})


def test_trains_can_be_a_class(tmp_path):
    images, test = read_training_images(save(tmp_path, "train/x/1", "train/y/1", "car/1"))
    assert (images.classes, test) == (("car", "train"), None)


@pytest.mark.parametrize("names", [["1.png", "2.png"], ["a/1.png", "a/2.png", "3.png"]])
def test_one_class_is_refused(tmp_path, names):
    with pytest.raises(NnetError, match="a subfolder for each"):
        read_training_images(save(tmp_path, *names))


def variants():
    image = Image.fromarray(GREY)
    for suffix in "png", "bmp", "gif", "tif", "pgm", "tga":
        yield f"grey.{suffix}", image, {}
    yield "lossless.webp", image, {"lossless": True}
    yield "fine.jpg", image, {"quality": 100}
    yield "cmyk.tif", image.convert("CMYK"), {}
    for mode in "RGB", "RGBA", "LA", "P":
        yield f"{mode}.png", image.convert(mode), {}
    for suffix in "png", "tif", "pgm":
        yield f"deep.{suffix}", Image.fromarray(GREY.astype(np.uint16) * 257), {}
    yield "float.tif", Image.fromarray(GREY / np.float32(256)), {}
    hidden = Image.fromarray(np.dstack([np.where(GREY, GREY, 77), (GREY > 0) * np.uint8(255)]))
    yield "cut-out.png", hidden, {}
    turned, exif = image.transpose(Image.Transpose.ROTATE_90), Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    for suffix in "png", "jpg", "tif":
        yield (
            f"turned.{suffix}",
            turned,
            {"exif": exif} | ({"quality": 100} if suffix == "jpg" else {}),
        )


def test_every_kind_of_file_gives_the_same_image(tmp_path):
    save(tmp_path, "a/1.png", "b/1.png")
    for name, image, options in variants():
        image.save(tmp_path / "b" / name, **options)
    encoder, images = fitted(tmp_path)
    assert (images.shape, images.cautions) == ((12, 8, 1), ())
    assert len(images) == 2 + len(list(variants()))
    inputs = encoder.encode(images).inputs / encoder.scale.gain * 256
    worst = np.abs(inputs - GREY.ravel()).max(axis=1)
    assert [name for name, miss in zip(images.names, worst, strict=True) if miss > 1.5] == []


@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientations_agree_with_pillow(tmp_path, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    for name in "ab":
        (tmp_path / name).mkdir()
        Image.fromarray(GREY).save(tmp_path / name / "1.png", exif=exif)
    expected = np.asarray(ImageOps.exif_transpose(Image.open(tmp_path / "a" / "1.png")))
    images, _ = read_training_images(tmp_path)
    assert np.array_equal(images.pixels[0].reshape(images.shape[:2]) * 256, expected)


@pytest.mark.parametrize("ink", [0, 255])
def test_ink_on_a_transparent_ground_stays_visible(tmp_path, ink):
    drawing = np.dstack([np.full_like(GREY, ink), GREY])
    encoder, images = fitted(save(tmp_path, "a/1.png", "b/1.png", pixels=drawing))
    expected = GREY.ravel() / np.sqrt(np.mean(np.square(GREY, dtype=float)))
    assert np.allclose(encoder.encode(images).inputs[0], expected, atol=0.01)


def test_sizes_and_colours_are_mixed(tmp_path):
    save(tmp_path, "a/1.png", "a/2.png")
    save(tmp_path, "b/1.png", pixels=np.full((50, 70, 3), (255, 0, 64), np.uint8))
    images, _ = read_training_images(tmp_path)
    assert (images.shape, images.original) == ((12, 8, 3), None)
    assert np.array_equal(images.pixels[0] * 256, GREY.repeat(3))
    assert np.array_equal(images.pixels[2] * 256, [255, 0, 64] * 96)
    assert read_training_images(tmp_path, size=(5, 6))[0].shape == (5, 6, 3)


@pytest.mark.parametrize(
    ("typical", "count", "size"),
    [((28, 28), 70_000, (28, 28)), ((3000, 4000), 500, (52, 72)), ((500, 500), 50_000, (32, 32))],
)
def test_default_size(typical, count, size):
    assert default_size(typical, count, 3) == size


def test_arrays_are_resized_as_pillow_does():
    image = np.random.default_rng(0).random((20, 9), np.float32)
    expected = Image.fromarray(image).resize((13, 7), Image.Resampling.BILINEAR)
    assert np.allclose(resized(image[None, ..., None], (7, 13))[0, ..., 0], expected, atol=1e-5)


def test_damaged_images_are_named_and_left_out(tmp_path):
    noise = np.random.default_rng(0).integers(256, size=(12, 8), dtype=np.uint8)
    save(tmp_path, "a/1.png", "a/cut.png", "b/1.png", "c/cut.png", pixels=noise)
    for cut in tmp_path.glob("*/cut.png"):
        cut.write_bytes(cut.read_bytes()[:90])
    (tmp_path / "b" / "empty.jpg").touch()
    encoder, images = fitted(tmp_path)
    assert (classes_of(images), images.classes) == ({"a/1.png": "a", "b/1.png": "b"}, ("a", "b"))
    (caution,) = images.cautions
    assert all(name in caution.text for name in ("3 files", "a/cut.png", "b/empty.jpg"))
    for name in "a/cut.png", "b/empty.jpg":
        with pytest.raises(NnetError, match=f"{name}: the image is damaged"):
            encoder.read(tmp_path / name, None, images.classes)


@pytest.mark.parametrize("side", [11_000, 100_000])
def test_a_huge_image_is_refused_by_its_header(tmp_path, side):
    content = bytearray((save(tmp_path, "a/1.png", "b/1.png") / "a" / "1.png").read_bytes())
    content[16:24] = struct.pack(">II", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    (tmp_path / "b" / "huge.png").write_bytes(content)
    with pytest.raises(NnetError, match=r"huge\.png: .* limit of 120,000,000 pixels"):
        read_training_images(tmp_path)


@pytest.mark.parametrize(
    "expected",
    [
        {"1.png": None, "Cat/1.png": "cat", "fox/1.png": "fox"},
        {"2024/1.png": None, "2025/may/1.png": None},
        {"test/dog/1.png": "dog", "train/cat/1.png": "cat"},
        {"dog/1.png": "dog"},
    ],
)
def test_new_folders_are_labelled_where_they_name_classes(tmp_path, expected):
    images = ImageEncoder(96, (12, 8, 1)).read(save(tmp_path, *expected), None, ("cat", "dog"))
    assert classes_of(images) == expected


@pytest.mark.parametrize("spell", [lambda x: x / 255, lambda x: 255 - x, lambda x: 9 - x * 200])
def test_range_and_polarity_make_no_difference(spell):
    pixels = GREY * np.random.default_rng(0).random((5, 1, 1))
    plain, other = (
        ImageEncoder.fit(x).encode(x).inputs for x in map(rows, (pixels, spell(pixels)))
    )
    assert np.allclose(plain, other, atol=1e-4)
    assert (plain[0, 0], np.mean(plain**2)) == (0, pytest.approx(1, abs=1e-4))
    assert plain.min() == 0


@pytest.mark.parametrize("unit", [1, 256])
def test_new_images_in_any_form_match_the_training_images(tmp_path, unit, caplog):
    encoder = ImageEncoder.fit(rows([GREY / unit, GREY * 255.0 / 200 / unit]), (6, 4))
    encoder = ImageEncoder.from_json(json.loads(json.dumps(encoder.to_json())))
    expected = encoder.encode(rows([GREY / unit])).inputs
    np.savetxt(tmp_path / "bytes.csv", [GREY.ravel()], "%d", ",")
    save(tmp_path, "colour.png", pixels=np.dstack([GREY] * 3))
    save(tmp_path, "inverted.png", pixels=255 - GREY)
    for source in *tmp_path.iterdir(), GREY[None], GREY[None] / 256:
        inputs = encoder.encode(encoder.read(source, None, ("a",))).inputs
        assert np.allclose(inputs, expected, atol=0.02), source
    assert caplog.text.count("inverted 1 image") == 1


def test_a_turned_array_is_refused_and_a_turned_file_is_noticed(tmp_path, caplog):
    encoder = ImageEncoder.fit(rows([GREY]))
    with pytest.raises(NnetError, match="the shape 8x12, but the training images have 12x8"):
        encoder.encode(encoder.read(GREY.T[None], None, ("a",)))
    encoder.read(save(tmp_path, "1.png", pixels=GREY.T), None, ("a",))
    assert "stretched from 8x12" in caplog.text


@pytest.mark.parametrize(
    ("given", "expected", "notice"),
    [
        (GREY / 256, GREY / 256, ""),
        (1 - GREY / 256, 1 - GREY / 256, ""),
        (GREY / 100 - 0.5, GREY / 100 - 0.5, ""),
        (GREY, GREY / 256, "up to 200, so they are divided by 256"),
        (255 - GREY, GREY / 256, "inverted"),
    ],
)
def test_the_training_command_scales_only_large_values(given, expected, notice, caplog):
    inputs = ImageEncoder.fit_plainly(rows([given])).encode(rows([given])).inputs
    assert np.array_equal(inputs[0], expected.ravel().astype(np.float32))
    assert notice in caplog.text if notice else not caplog.text


def test_a_damaged_file_of_any_kind_gives_an_image_or_one_error(tmp_path):
    random, encoder = np.random.default_rng(0), ImageEncoder.fit(rows([GREY / 256]))
    outcomes = set()
    for name, image, options in variants():
        image.save(path := tmp_path / name, **options)
        whole = np.frombuffer(path.read_bytes(), np.uint8)
        for _ in range(15):
            damaged = whole[: len(whole) - random.integers(2) * random.integers(len(whole))].copy()
            damaged[random.integers(min(len(damaged), 200), size=2)] = random.integers(256, size=2)
            path.write_bytes(damaged.tobytes())
            try:
                inputs = encoder.encode(encoder.read(path, None, ("a",))).inputs
                outcomes.add(inputs.shape == (1, 96) and bool(np.isfinite(inputs).all()))
            except NnetError as error:
                outcomes.add("named" if name in str(error) else str(error))
    assert outcomes == {True, "named"}
