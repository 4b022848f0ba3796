"""Every moving figure on its built page, driven as a reader would, with one visit to a page."""

import re

import pytest
from built_site import ROOT, SITE

pytestmark = pytest.mark.slow

PLACED = {
    path.relative_to(ROOT).with_suffix(".html").as_posix(): names
    for path in sorted(ROOT.glob("book/**/*.md"))
    if (names := re.findall(r"^```\{moving\} (\S+)", path.read_text(), re.M))
}
MOST_BYTES = 500_000

# Notes each sound that is started, as its root mean square and its upward crossings a second.
LISTENER = """
window.sounds = [];
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function () {
  const x = this.buffer.getChannelData(0);
  const level = Math.sqrt(x.reduce((sum, value) => sum + value ** 2, 0) / x.length);
  const pitch = x.filter((value, t) => x[t - 1] < 0 && value >= 0).length / this.buffer.duration;
  const sound = { level, pitch, ended: false };
  this.addEventListener("ended", () => (sound.ended = true));
  sounds.push(sound);
  start.call(this);
};
"""


def drawing(view):
    return view.locator(".moving-marks").evaluate_all("all => all.map(g => g.innerHTML).join()")


def check_keys(view):
    controls = view.locator("input[type=range], input[type=radio]:checked").all()
    assert len(controls) in (1, 2)
    for control in controls:
        slider = control.get_attribute("type") == "range"
        assert control.evaluate("input => input.labels[0].textContent")
        control.focus()
        for key in ["End", "Home", "ArrowRight"] if slider else ["ArrowRight"]:
            before = drawing(view), control.get_attribute("aria-valuetext")
            view.page.keyboard.press(key)
            assert drawing(view) != before[0], key
            assert not slider or control.get_attribute("aria-valuetext") != before[1]
            assert "NaN" not in re.sub(r'href="[^"]*"', "", drawing(view))
            assert view.get_by_role("status").inner_text()


def check_fit(view):
    cut = """view => [...view.querySelectorAll("text, label, button, input, span")].filter(part => {
        const frame = (part.closest("svg") ?? view).getBoundingClientRect();
        const box = part.getBoundingClientRect();
        return box.width && (box.left < frame.left - 1 || box.right > frame.right + 1);
    }).map(part => part.textContent)"""
    assert view.evaluate(cut) == []
    box = view.bounding_box()
    assert box["x"] + box["width"] <= 390
    assert box["height"] < 700  # the controls and all that they move are in sight together


def check_themes(view):
    colours = """(view, theme) => {
        document.documentElement.dataset.theme = theme;
        const paths = [...view.querySelectorAll(".moving-marks path")];
        const styles = paths.map(path => getComputedStyle(path));
        return [getComputedStyle(view).color, ...styles.map(style => style.stroke + style.fill)];
    }"""
    dark, light = (view.evaluate(colours, theme) for theme in ("dark", "light"))
    assert all(one != other for one, other in zip(dark, light, strict=True))


def check_pole(view):
    page, handle = view.page, view.locator(".moving-handle")
    handle.evaluate("handle => handle.scrollIntoView({block: 'center', behavior: 'instant'})")
    disc = view.locator(".moving-marks path").first.bounding_box()
    radius = disc["width"] / 2

    def point(x, y):
        return {"x": disc["x"] + radius * (1 + x), "y": disc["y"] + radius * (1 - y)}

    def middle():
        box = handle.bounding_box()
        return {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}

    def setting():
        return [float(x) for x in re.findall(r"\d\.\d+", handle.get_attribute("aria-valuetext"))]

    before = drawing(view)
    page.mouse.move(**middle())
    page.mouse.down()
    page.mouse.move(**point(0, 0.5), steps=3)
    assert setting() == pytest.approx([1.57, 0.5], abs=0.05)
    assert drawing(view) != before
    page.mouse.up()

    finger = page.context.new_cdp_session(page)
    for kind, points in [("Start", [middle()]), ("Move", [point(-0.5, 0.5)]), ("End", [])]:
        finger.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    dragged = setting()
    assert dragged == pytest.approx([2.36, 0.7], abs=0.05)

    handle.press("ArrowUp")
    handle.press("ArrowRight")
    assert setting()[0] < dragged[0] and setting()[1] > dragged[1]


def check_sound(view):
    page = view.page
    view.get_by_label("frequency", exact=True).press("End")
    view.get_by_label("sharpness r").press("End")
    assert page.evaluate("sounds") == []
    view.get_by_role("button", name="Play the sound").press("Enter")
    view.get_by_label("frequency", exact=True).press("Home")
    sounds = page.evaluate("sounds")
    assert [sound["pitch"] for sound in sounds] == pytest.approx([1760, 220], rel=0.1)
    assert all(0.02 < sound["level"] < 0.06 for sound in sounds)
    view.get_by_role("button", name="Stop the sound").press("Enter")
    page.wait_for_function("sounds.every(sound => sound.ended)")


def check_run(view):
    view.get_by_role("button", name="Run").press("Enter")
    marks = view.locator(".moving-marks").first.element_handle()
    view.page.wait_for_function("([g, old]) => g.innerHTML != old", arg=[marks, marks.inner_html()])
    view.get_by_role("button", name="Pause").press("Enter")
    assert view.get_by_role("button", name="Run").is_visible()


FURTHER = {"pole": check_pole, "sound": check_sound, "chain": check_run}


@pytest.mark.parametrize("name", PLACED)
def test_the_figures_move_on_a_phone(browser, name):
    page = browser.new_page(viewport={"width": 390, "height": 800}, has_touch=True)
    errors = []
    page.on("pageerror", lambda error: errors.append(error.message))
    page.add_init_script(LISTENER)
    page.goto((SITE / name).as_uri())
    for figure in PLACED[name]:
        view = page.locator(f"figure.moving-{figure} .moving-view")
        view.locator(".moving-marks path").first.wait_for(state="attached")
        assert page.locator(f"figure.moving-{figure} img").count() == 0
        check_keys(view)
        check_fit(view)
        check_themes(view)
        if figure in FURTHER:
            FURTHER[figure](view)
    assert page.url == (SITE / name).as_uri()  # no arrow key turned the page
    assert errors == []
    page.close()


@pytest.mark.parametrize("name", PLACED)
def test_a_figure_has_a_still_and_is_light(name):
    page = SITE / name
    html = page.read_text()
    for figure in PLACED[name]:
        still = re.search(rf'<figure class="moving moving-{figure}\b.*?<img [^>]*>', html, re.S)[0]
        assert re.search(r'alt="[^"]{40,}"', still)
        loaded = re.findall(rf'"([^"]*/moving/(?:viewer|{figure})\.(?:js|css))', html)
        assert len(loaded) == 3
        parts = [*loaded, re.search(r'src="([^"]+)"', still)[1]]
        assert sum((page.parent / part).stat().st_size for part in parts) < MOST_BYTES
