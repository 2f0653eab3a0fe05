"""No sequence of choices gives a traceback, or results for other settings than those shown."""

import json
import random

import numpy as np
import pytest

from core.data.loading import SOURCES_VARIABLE
from pages.ui.shell import PAGES
from tests.making import HOSTILE

TABS = {"explore": "view", "tune": "tab", "linear": "show", "limits": "experiment"}
# These would download, embed for minutes or take long, which other tests cover.
AVOIDED = {"dinov2", "t-SNE", "96", "128", "64", "48", "deep", "download"}


@pytest.fixture
def sources(digits, tmp_path, monkeypatch):
    colour = np.random.default_rng(0).integers(0, 256, (40, 9, 14, 3), np.uint8)
    sets = {
        "six.npz": (digits.images[:6], np.arange(6) % 2),
        "names.npz": (digits.images[:90], np.array(HOSTILE)[digits.labels[:90] % 3]),
        "colour.npz": (colour, np.minimum(np.arange(40), 7)),
    }
    for name, (x, y) in sets.items():
        np.savez(tmp_path / name, x=x, y=y)
    monkeypatch.setenv(SOURCES_VARIABLE, json.dumps([str(tmp_path / name) for name in sets]))
    return list(sets)


def change(app, chance, sources):
    """Use one widget, and say which."""
    kinds = (
        "button",
        "toggle",
        "slider",
        "select_slider",
        "selectbox",
        "segmented_control",
        "pills",
        "multiselect",
    )
    kind, widget = chance.choice(
        [
            (kind, each)
            for kind in kinds
            for each in getattr(app, kind)
            if not each.disabled and each.key not in AVOIDED
        ]
    )
    options = (
        sources
        if widget.key == "data"
        else [each for each in getattr(widget, "options", []) if each not in AVOIDED]
    )
    if kind == "select_slider":
        options = [type(widget.value)(each) for each in options]
    if kind == "button":
        widget.click()
    elif kind == "toggle":
        widget.set_value(not widget.value)
    elif kind == "slider":
        share = chance.choice([0, 0.02, 0.05, 1, chance.random()])
        widget.set_value(
            type(widget.value)(
                widget.min + round(share * (widget.max - widget.min) / widget.step) * widget.step
            )
        )
    elif isinstance(widget.value, list):
        widget.set_value(chance.sample(options, chance.randint(0, min(len(options), 3))))
    else:
        widget.set_value(chance.choice(options))
    return widget.label


@pytest.mark.parametrize("seed", range(8))
def test_a_random_walk(open_page, sources, seed, fuzz_rounds):
    chance, page, path = random.Random(seed), "explore", []
    app = open_page(data=sources[seed % 3])
    for _ in range(fuzz_rounds // 5):
        move = chance.random()
        if move < 0.15:
            path.append(page := chance.choice(list(PAGES)))
            app.switch_page(f"pages/{page}.py")
        elif move < 0.35 and app.tabs:
            path.append(tab := chance.choice(app.tabs).label)
            app.session_state[TABS[page]] = tab
        else:
            path.append(change(app, chance, sources))
        assert not app.run().exception, path
        words = " ".join(each.value for each in [*app.markdown, *app.caption]).replace("\\", "")
        if page == "linear" and app.tabs:
            assert f"**{app.session_state['features']}, " in words, path
            assert (
                f"rate {app.session_state['rate']:g}, penalty {app.session_state['penalty']:g}**"
                in words
            ), path
        if page == "predict" and "validation images" in words:
            assert f"{app.session_state['data']} · " in words, path
