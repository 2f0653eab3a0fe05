import itertools

import pytest

from core import load_model
from tests.making import encoded, on_paper

SEVEN = [(0.25, 0.2), (0.75, 0.2), (0.45, 0.85)]


def draw(page, touch):
    box = page.locator(".st-key-pad canvas").bounding_box()
    spots = [
        {"x": box["x"] + x * box["width"], "y": box["y"] + y * box["height"]} for x, y in SEVEN
    ]
    if touch:
        session = page.context.new_cdp_session(page)
        for kind, points in zip(
            ["Start", "Move", "Move", "End"], [*([spot] for spot in spots), []], strict=True
        ):
            session.send(
                "Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points}
            )
            page.wait_for_timeout(50)
        return
    for spot, then in itertools.zip_longest(spots, [page.mouse.down, None, page.mouse.up]):
        page.mouse.move(**spot, steps=5)
        if then:
            then()


@pytest.mark.parametrize("touch", [False, True], ids=["mouse", "finger"])
def test_a_drawing_is_classified(serve, page, expect, touch):
    page.goto(f"{serve()}/predict?input=Draw")
    expect(page.get_by_text("validation images")).to_be_visible()
    draw(page, touch)
    expect(page.locator(".verdict")).to_have_text("7")
    page.get_by_role("button", name="Clear", exact=True).click()
    expect(page.locator(".verdict")).to_have_count(0)


def test_an_example_the_camera_and_a_downloaded_model(serve, page, expect, digits):
    page.goto(f"{serve()}/predict")
    example = page.locator(".st-key-examples button").nth(2)
    row = int(example.get_attribute("data-id"))
    example.click()
    expect(page.get_by_text(f"{digits.path(row)}, labelled")).to_be_visible()
    expect(page.locator(".verdict")).to_have_text(str(digits.labels[row]))
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the model").click()
    [prediction] = load_model(download.value.path()).predict(encoded(on_paper(digits.images[row])))
    assert prediction.label == str(digits.labels[row])
    page.get_by_role("radio", name="Camera").click()
    page.wait_for_function("document.querySelector('video')?.currentTime > 0.5")
    page.get_by_role("button", name="Take Photo").click()  # of Chromium's test pattern
    expect(page.get_by_text("Your photo")).to_be_visible()
    expect(page.locator(".verdict")).to_have_count(1)


def test_each_experiment_opens_by_its_link(serve, page, expect):
    address = serve()
    for link, words in {
        "Semantic+gap&image=4&steps=0": "0 of its 784 numbers",
        "Challenges&change=inverted&strength=1.0&image=1": "Changed: taken for",
        "Challenges&change=classes+alike": "“4” and “9”",
        "Challenges&change=variety+in+a+class": " apart",
        "Distance": "500 of 500",
        "Dimensions": "473 digits",
        "Cost": "a prediction takes",
        "Choosing": "Claims 100.0%",
        "Rules&image=8": "Both are “8”",
    }.items():
        page.goto(f"{address}/limits?experiment={link}")
        expect(page.get_by_text(words).last).to_be_visible()
