"""What wraps must still read rightly: a step with its reason, and a line of code."""

PHONE = {"width": 390, "height": 800}
OPEN_SOLUTIONS = """() => {
  document.querySelectorAll("details.reveal").forEach((toggle) => (toggle.open = true));
  typeset(document);
}"""


def test_a_reason_stands_beside_the_end_of_a_step_that_wraps(visit):
    page = visit("chapters/01_projection")
    page.set_viewport_size({"width": 600, "height": 800})
    page.evaluate(OPEN_SOLUTIONS)
    step = page.locator(".reveal .chain-line", has_text="transpose the products")
    left, right = (side.bounding_box() for side in step.locator(".math").all())
    reason = step.locator(".chain-reason").bounding_box()
    assert right["y"] > left["y"] + left["height"] / 2
    assert reason["y"] + reason["height"] > right["y"] + right["height"] / 2


def test_a_term_too_long_for_a_phone_starts_under_the_other_steps(visit):
    page = visit("chapters/08_frisch_waugh_lovell")
    page.set_viewport_size(PHONE)
    page.evaluate("typeset(document)")
    steps = page.locator("#answer-controls-change-nothing [data-continues] .math:first-child")
    boxes = [step.bounding_box() for step in steps.all()]
    assert boxes[1]["height"] > 1.5 * boxes[0]["height"]
    assert len({round(box["x"]) for box in boxes}) == 1


def test_a_nested_line_of_code_continues_to_the_right_of_its_start(visit):
    page = visit("chapters/04_unbiasedness")
    page.set_viewport_size(PHONE)
    page.evaluate(OPEN_SOLUTIONS)
    # The statement in the loop, from its first name to its last.
    places = page.locator("pre", has_text="def lag_slopes").evaluate("""(code) => {
      const names = [...code.querySelectorAll(".n")];
      const start = names.findIndex((name) => name.textContent === "t") + 1;
      const end = names.findIndex((name) => name.textContent === "lagged");
      return names.slice(start, end).map((name) => name.getBoundingClientRect().toJSON());
    }""")
    assert places[-1]["y"] > places[0]["y"]
    assert min(place["x"] for place in places) == places[0]["x"]


def test_a_modules_source_fits_the_column(visit):
    code = visit("_modules/lib/estimators/fwl").locator("article pre")
    assert code.evaluate("(code) => code.scrollWidth - code.clientWidth") <= 1
