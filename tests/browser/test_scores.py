import re

from tests.making import HOSTILE, encoded, hostile_names, write_files


def test_a_cell_opens_its_images_and_a_selection_on_the_map_opens_its_own(serve, page, expect):
    address = serve()
    page.goto(f"{address}/tune?tab=Mistakes")
    cell = page.get_by_title(re.compile("^7 taken for 1: "))
    cell.click()
    expect(page.get_by_text(f"7 taken for 1: {cell.inner_text()}")).to_be_visible()
    case = page.locator(".st-key-case-0 .caption")
    expect(case.first).to_have_text("7")
    assert "1" in case.all_inner_texts()[1:]

    page.goto(f"{address}/?view=Map")
    expect(page.locator(".scatterlayer .point")).to_have_count(2000)
    box = page.locator(".nsewdrag").bounding_box()
    page.mouse.move(box["x"] + 0.3 * box["width"], box["y"] + 0.3 * box["height"])
    page.mouse.down()
    page.mouse.move(box["x"] + 0.6 * box["width"], box["y"] + 0.6 * box["height"], steps=5)
    page.mouse.up()
    expect(page.locator(".st-key-selection .tile")).to_have_count(30)


def test_class_names_stay_text_in_every_page_chart_and_download(
    serve, page, expect, digits, tmp_path
):
    address = serve(write_files(tmp_path / "odd", hostile_names(digits)))
    names = sorted(HOSTILE)
    page.goto(address)
    for place in ".st-key-means .caption", ".st-key-balance .votes span:nth-child(3n+1)":
        expect(page.locator(place)).to_have_text(names)
    page.get_by_role("tab", name="Map").click()
    expect(page.locator(".legendtext")).to_have_text(names)
    page.get_by_role("tab", name="Audit").click()
    expect(page.get_by_text("says <b>x</b>").first).to_be_visible()
    with page.expect_download() as saved:
        page.get_by_role("button", name="All findings (CSV)").click()
    assert ",'=1+1," in saved.value.path().read_text()

    page.get_by_role("link", name="Tune").click()
    with page.expect_download() as report:
        page.get_by_role("button", name="Report (HTML)").click()
    report.value.save_as(tmp_path / "report.html")
    page.get_by_role("tab", name="Mistakes").click()
    expect(page.locator("th[scope=row]")).to_have_text(names)
    with page.expect_download() as saved:
        page.get_by_role("button", name="Download by class (CSV)").click()
    assert "\n'=1+1," in saved.value.path().read_text()

    page.get_by_role("link", name="Predict").click()
    one = encoded(digits.images[digits.labels == 1][-1])
    page.get_by_test_id("stMain").locator("input[type=file]").set_input_files(
        {"name": "*a*.png", "mimeType": "image/png", "buffer": one}
    )
    expect(page.locator(".verdict")).to_have_text("<b>x</b>")

    page.goto((tmp_path / "report.html").as_uri())
    for name in HOSTILE:
        expect(page.get_by_role("cell", name=name, exact=True).first).to_be_visible()
