import pytest
from playwright.sync_api import expect

from grader.course.loader import load_course
from grader.course.marks import load_marks, save_mark
from tests.term.policy_samples import a_mark


@pytest.fixture
def visit(browser):
    context, faults = browser.new_context(), []

    def visit(server, place=""):
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.goto(server.url + place)
        return typed(page, "")

    yield visit
    context.close()
    assert faults == []


def typed(page, keys):
    page.keyboard.type(keys)
    page.wait_for_selector("body[aria-busy=false]")
    return page


def stored(root):
    course = load_course(root)
    marks = load_marks(course, course.sheets["dice"])
    return {(id, step): (mark.points, mark.comment) for id in marks for step, mark in marks[id].items()}


def test_a_step_is_marked_by_keyboard_alone(serve, visit, graded):
    page = visit(serve())
    expect(page.locator("#answer")).to_contain_text("Two points for symmetry.")
    expect(page.locator("#work mark")).to_have_text("why = 'Symmetry.'")
    # Faster than the server answers: no key may be lost, or land on the wrong student.
    typed(page, "1,5cSay more.\nm\na\n")
    assert stored(graded) == {
        ("7770001", "why"): (1.5, "Say more."),
        ("7770002", "why"): (2, ""),
        ("Owls", "why"): (1.5, "Say more."),
    }
    expect(page.locator("#left")).to_have_text("4 of 4 settled")
    expect(page.locator("#comments")).to_contain_text("2×")
    typed(page, "k0k")
    assert stored(graded)["Owls", "why"] == (0, "Say more.")
    page.click("#finish")
    expect(page.locator("main")).to_contain_text("Your marks are saved")


def test_overriding_needs_a_reason_and_can_be_withdrawn(serve, visit, graded):
    page = typed(visit(serve()), "h\n")
    expect(page.locator("#answer")).to_contain_text("Automatic mark: 0 of 1")
    typed(page, "1\n")
    expect(page.locator("#problem")).to_contain_text("Not saved. Say in a comment")
    assert stored(graded) == {}
    typed(page, "Five sides were printed.\nk")
    assert stored(graded) == {("7770002", "p_six"): (1, "Five sides were printed.")}
    expect(page.locator("#answer")).to_contain_text("1 from Tutor A")
    typed(page, "U")
    assert stored(graded) == {}
    expect(page.locator("#points")).to_have_value("0")


def test_a_students_text_stays_text_and_fits_a_phone(serve, visit):
    page = visit(serve(), "#step=why&number=1")
    page.set_viewport_size({"width": 360, "height": 700})
    expect(page.locator(".given")).to_contain_text("<script>document.title=1</script>")
    assert page.locator("main img, main script").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_stale_mark_is_found_and_confirmed(serve, visit, graded):
    server = serve()
    save_mark(
        server.review.course, server.review.sheet, "Owls", "why", a_mark(1, "Thin.", submission="earlier")
    )
    page = visit(server)
    page.select_option("#filter", label="To check again (1)")
    expect(page.locator("#answer")).to_contain_text("The submission changed after it was marked")
    typed(typed(page, ""), "\n")
    expect(page.locator("#answer h2 .badge")).to_have_text("marked")
    assert stored(graded) == {("Owls", "why"): (1, "Thin.")}


def test_another_tutors_mark_is_not_replaced_unseen(serve, visit, graded):
    server = serve()
    page = visit(server)
    save_mark(server.review.course, server.review.sheet, "7770001", "why", a_mark(0, "No.", by="Tutor B"))
    typed(page, "2\n")
    expect(page.locator("#problem")).to_contain_text("Somebody changed this mark")
    expect(page.locator("#answer")).to_contain_text("0 from Tutor B")
    assert stored(graded) == {("7770001", "why"): (0, "No.")}
    typed(page, "\n")
    assert stored(graded) == {("7770001", "why"): (2, "")}


def test_a_failure_to_save_is_shown_and_keeps_the_edit(serve, visit, graded):
    server = serve()
    page = visit(server)
    (graded / "records/dice/marks").write_text("a file where the folder should be")
    typed(page, "2cKeep me.\n1\n")
    expect(page.locator("#problem")).to_contain_text("cannot be written")
    server.shutdown()
    server.server_close()
    page.click("#next")
    expect(page.locator("#problem")).to_contain_text("Not saved. The grader does not answer.")
    expect(page.locator("#answer h2")).to_contain_text("7770001")
    assert page.input_value("#comment").startswith("Keep me.")
