"""Prepare pictures for the dark theme, and for a page that does not jump as they load.

The dark theme turns a plot's lightness upside down with a CSS filter. That would reverse the scale
of a heat map, so a picture that holds one gets a second file, in which the map keeps its colours.
"""

from pathlib import Path

import numpy as np
from bs4 import Tag
from matplotlib import colormaps
from PIL import Image
from scipy import ndimage, spatial
from sphinx.application import Sphinx

from . import add_class, element

SCALE = spatial.KDTree(colormaps["viridis"](np.arange(256), bytes=True)[:, :3])
TOLERANCE = 16  # of 255 levels: stored pictures have a reduced palette
LEAST_SHARE = 0.03  # of a picture's area, for it to hold a heat map
WIDEST_LINE = 21  # pixels


def prepare(page: Tag, app: Sphinx) -> None:
    """Mark each picture as a plot, give its size, and add a dark twin where it needs one."""
    sources = {stored: source for source, stored in app.builder.images.items()}
    for image in page.select("img"):
        if image.find_parent(class_="moving"):
            continue
        add_class(image, "plot")
        image.attrs.pop("style", None)  # the style sheet sets the size
        address = Path(str(image["src"]))
        if address.suffix != ".png":
            continue
        with Image.open(Path(app.srcdir, sources[address.name])) as picture:
            image.attrs |= {"width": str(picture.width), "height": str(picture.height)}
            dark = dark_twin(picture.convert("RGB"))
        if dark:
            twin = element(str(image))
            twin["src"] = address.with_stem(f"{address.stem}-dark").as_posix()
            folder = Path(app.outdir, "_images")
            folder.mkdir(exist_ok=True)
            dark.save(folder / f"{address.stem}-dark.png")
            add_class(image, "for-light")
            add_class(twin, "for-dark")
            image.insert_after(twin)


def dark_twin(picture: Image.Image) -> Image.Image | None:
    """Redraw a picture on black, but for its heat maps. Give None if it holds none."""
    pixels = np.asarray(picture)
    if _on_scale(pixels[::8, ::8]).mean() < LEAST_SHARE:
        return None
    # Opening drops stray pixels of curves, and closing takes in the lines drawn over a map.
    maps = ndimage.grey_closing(ndimage.grey_opening(_on_scale(pixels), 3), WIDEST_LINE)
    lightness = pixels.max(axis=2, keepdims=True).astype(int) + pixels.min(axis=2, keepdims=True)
    inverted = pixels - lightness + 255
    return Image.fromarray(np.where(maps[..., None], pixels, inverted).astype(np.uint8))


def _on_scale(pixels: np.ndarray) -> np.ndarray:
    distances, _ = SCALE.query(pixels, distance_upper_bound=TOLERANCE)
    return np.isfinite(distances)
