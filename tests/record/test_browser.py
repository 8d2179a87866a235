"""The page, in a real Chromium."""

import re

import numpy as np
import pytest

import tilery
from tilery.tools.record import album, observer

ct = pytest.importorskip("cuda.tile")
expect = pytest.importorskip("playwright.sync_api").expect

PIXELS = """(canvas, name) => {
  const wanted = getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  const [r, g, b] = wanted.match(/\\w\\w/g).map((pair) => parseInt(pair, 16));
  const found = [];
  for (let n = 0; n < data.length; n += 4) {
    if (data[n] === r && data[n + 1] === g && data[n + 2] === b) found.push(n / 4);
  }
  return found.map((n) => [Math.floor(n / canvas.width) / canvas.height, (n % canvas.width) / canvas.width]);
}"""


@ct.kernel
def transpose(x, out):
    tile = ct.load(x, (ct.bid(0), ct.bid(1)), (32, 32))  # </script><img src=x> & $data
    ct.store(out, (ct.bid(1), ct.bid(0)), tile.transpose())


@ct.kernel
def planes(out, flag):
    ct.store(out, (ct.bid(0), 0, ct.bid(1), 0), ct.ones((1, 32, 1, 16), ct.float32))
    ct.scatter(flag, 2, 1.0)


@ct.kernel
def sparing(out, spared):
    rows = 32 * ct.bid(0) + ct.arange(32, dtype=ct.int32)
    columns = 32 * ct.bid(1) + ct.arange(32, dtype=ct.int32)
    ct.scatter(out, (rows[:, None], columns), 1, mask=(rows[:, None] != spared) | (columns != spared))


@pytest.fixture
def show(opened, tmp_path):
    import tilery.cpu

    tilery.cpu.enable()

    def page_of(*launches):
        with tilery.record() as run:
            for kernel, grid, *args in launches:
                if isinstance(kernel, str):
                    tilery.launch(kernel, grid, args)
                else:
                    ct.launch(None, grid, kernel, tuple(args))
        run.save_html(tmp_path / "run.html")
        page = opened(tmp_path / "run.html")
        expect(page.locator("body")).not_to_have_attribute("aria-busy", "true")
        return page

    return page_of


def zeros(*shape):
    return np.zeros(shape, np.float32)


def map_of(page, name):
    return page.get_by_label(f"Map of {name}.")


def extent(page, name, color):
    """The top, left, bottom and right of what has this color, as shares of the map."""
    found = np.array(map_of(page, name).evaluate(PIXELS, color))
    return pytest.approx([*found.min(axis=0), *found.max(axis=0)], abs=0.04) if len(found) else None


def click(page, name, down, across):
    box = map_of(page, name).bounding_box()
    map_of(page, name).click(position={"x": across * box["width"], "y": down * box["height"]})


def test_an_element_names_its_writer_and_a_block_lights_up(show):
    page = show((transpose, (2, 4), zeros(64, 128), zeros(128, 64)))
    click(page, "out", 0.6, 0.2)
    named = page.locator("tr.named")
    expect(named).to_contain_text("ct.store(out")
    expect(named).to_contain_text("32 KiB")
    line = named.get_by_role("button").inner_text()
    expect(page.get_by_role("status")).to_contain_text(f"by block (0, 2, 0) at test_browser.py:{line}.")
    assert extent(page, "x", "read-chosen") == [0, 0.5, 0.5, 0.75]
    click(page, "blocks", 0.75, 0.9)
    expect(page.get_by_role("status")).to_have_text(
        "Block (1, 3, 0) read x[32:64, 96:128]; wrote out[96:128, 32:64]."
    )
    assert extent(page, "out", "written-chosen") == [0.75, 0.5, 1, 1]


def test_the_keyboard_reaches_everything(show):
    arrays = zeros(64, 128), zeros(128, 64)
    page = show((transpose, (1, 1), *arrays), (transpose, (2, 4), *arrays))
    status = page.get_by_role("status")

    def tab_to(target):
        for _ in range(20):
            page.keyboard.press("Tab")
            if target.evaluate("(element) => element === document.activeElement"):
                return
        pytest.fail("Tab never got there")

    tab_to(page.get_by_label("Launch"))
    page.keyboard.press("ArrowDown")
    expect(page.locator("#totals")).to_have_text("32 KiB read · 32 KiB written")
    tab_to(map_of(page, "blocks"))
    page.keyboard.press("ArrowDown")
    expect(status).to_contain_text("Block (1, 0, 0) read")
    tab_to(map_of(page, "out"))
    for key in ("Shift+ArrowDown", "ArrowRight", "+"):
        page.keyboard.press(key)
    expect(status).to_contain_text("out[8, 33] was written by block (1, 0, 0)")
    expect(page.get_by_text("showing [0:64, :]")).to_be_visible()
    tab_to(page.locator("tr.active button").first)
    page.keyboard.press("Enter")
    expect(status).to_contain_text("loads tiles of 32")
    assert extent(page, "x", "read-chosen") == [0, 0, 1, 1] and not extent(page, "out", "written-chosen")
    page.keyboard.press("Escape")
    assert not extent(page, "x", "read-chosen")


def test_overhangs_and_elements_never_written_stand_out(show):
    page = show((transpose, (2, 3), zeros(48, 128), zeros(128, 48)))
    assert extent(page, "out", "unwritten") == [0.75, 0, 1, 0.75]
    assert extent(page, "out", "overhang") == [0, 0.5, 0.75, 1]
    page.get_by_role("button", name="1,536 elements never written").click()
    expect(page.get_by_role("status")).to_have_text("out[96, 0] was not written in this launch.")


def test_slices_findings_and_elements_written_twice(show, monkeypatch):
    monkeypatch.setenv("TILERY_CHECK", "1")

    class Taking:
        @tilery.plugin.hookimpl
        def tilery_finding(self):
            return True

    with tilery.using(Taking()):
        page = show(*[(planes, grid, zeros(3, 32, 4, 16), zeros(4)) for grid in [(1, 1), (2, 4)]])
    expect(page.locator("option:checked").first).to_contain_text("2. planes (2, 4, 1) · ⚠ 1 finding")
    expect(page.locator("tr.finding")).to_contain_text("ct.scatter(flag")
    assert extent(page, "flag", "rewritten") is not None and not extent(page, "out", "unwritten")
    page.get_by_text("data-race", exact=True).click()
    expect(page.locator("#findings pre")).to_contain_text("data-race in kernel 'planes'")
    page.get_by_label("Index of blocks on y").fill("3")
    expect(page.get_by_text(re.compile(r"showing \[., :, 3, :\]"))).to_be_visible()
    page.get_by_label("Slice of out on axis 0").fill("2")
    assert extent(page, "out", "unwritten") == [0, 0, 1, 1]
    page.get_by_label("Rows of out").select_option("0")
    assert extent(page, "out", "unwritten") == [0.65, 0, 0.95, 1]


def test_one_element_in_sixteen_million_shows(show):
    page = show((sparing, (128, 128), np.zeros((4096, 4096), np.int8), 3072))
    assert extent(page, "out", "unwritten") == [0.74] * 4
    page.get_by_role("button", name="1 element never written").click()
    map_of(page, "out").press("ArrowLeft")
    expect(page.get_by_role("status")).to_contain_text("out[3072, 3071] was written by block (96, 95, 0)")


def test_source_and_names_stay_text(show):
    hostile = 'entry @"</script><img src=x>"(%p: tile<ptr<f32>>) { return }'
    page = show((transpose, (1, 1), zeros(32, 32), zeros(32, 32)), (hostile, (1,), zeros(0)))
    expect(page.locator("#source")).to_contain_text("# </script><img src=x> & $data")
    page.get_by_label("Launch").select_option(index=1)
    expect(page.locator("option:checked")).to_contain_text("2. </script><img src=x> (1, 1, 1)")
    expect(page.locator("#source")).to_contain_text(hostile)
    expect(page.locator("img")).to_have_count(0)


def test_the_page_says_what_it_left_out(show, monkeypatch):
    monkeypatch.setattr(album, "_MOST_PICTURES", 2)
    monkeypatch.setattr(observer, "_BOXES", 8)
    page = show(*[(transpose, (2, 4), zeros(64, 128), zeros(128, 64))] * 5)
    expect(page.locator("#notes")).to_contain_text("3 of the 5 launches are left out")
    expect(page.locator("#notes")).to_contain_text("The writes of out are too scattered")
    click(page, "out", 0.9, 0.9)
    expect(page.get_by_role("status")).to_contain_text("has no writer among those that are shown")
    assert not extent(page, "out", "unwritten")


def test_a_page_without_launches_says_so(show):
    expect(show().get_by_role("status")).to_have_text("No kernel was launched.")
