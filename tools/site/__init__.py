"""The site's own Sphinx extension. `extension` connects the other files to the build."""

from bs4 import BeautifulSoup, Tag


def element(markup: str) -> Tag:
    """Make one element from its HTML."""
    return BeautifulSoup(markup, "html.parser").select("*")[0].extract()


def add_class(tag: Tag, name: str) -> None:
    """Give an element one more class."""
    tag["class"] = " ".join([*tag.get_attribute_list("class"), name])
