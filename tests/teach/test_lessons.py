import json
import re
from pathlib import Path

import arithmetic
import naive
import pytest
from driving import opened, running

import bellman_tui as bt
from bellman_tui.teach.lesson import course, parse_lesson
from bellman_tui.teach.record import Record

# Worked by hand from each scenario's file.
ANSWERS = {
    "return": ["10*0.9^2"],
    "value": ["0.5*(-2 + 96/13)"],
    "backup": ["0.7*(5+0.9*10) + 0.3*(-1+0.9*2.56)", "0.8*10.191 + 0.2*3.6"],
    "sweeps": ["0.9"],
    "forms": ["7.40625"],
    "max": ["study"],
    "policy-iteration": ["up"],
    "gamma": ["down"],
}


@pytest.mark.parametrize("lesson", course(), ids=lambda lesson: lesson.name)
@running
async def test_a_lesson_plays_through(lesson):
    answers = iter(ANSWERS.get(lesson.name, []))
    async with opened() as app:
        await app.press("t")
        await app.enter(lesson.title)
        for step in lesson.steps:
            for phase in range(2):
                assert len(app.controller.guide.panel(76, app.controller.keys).canvas.glyphs) <= 3
                assert not app.controller.fault
                assert "bad" not in [ink for _, ink in app.controller.guide.words], app.text
                arithmetic.check_screen(app.text, app.workbench.display.digits)
                if not phase:
                    await (app.enter(next(answers)) if step.ask else app.press(*step.press))
            await app.press("enter")
        assert "Lesson done" in app.text
        assert Record().done == {lesson.name}


def test_the_course_has_eleven_lessons():
    assert len(course()) == 11


def test_a_teachers_faults_are_reported():
    with pytest.raises(bt.InputError) as caught:
        parse_lesson('title = "x"\n[[steps]]\nsay = "{nxet A}"\nvew = "matrix"', "x")
    for part in "did you mean 'next'", "did you mean 'view'", "must name a scenario":
        assert part in str(caught.value)


@running
async def test_a_teachers_lesson_with_its_own_scenario():
    Path("class").mkdir()
    Path("class/m.csv").write_text("s,s',p,r\na,b,1,7\n")
    Path("class/one.toml").write_text(
        'title = "Mine"\n[[steps]]\nscenario = "m.csv"\nsay = "It pays {next a}."'
    )
    async with opened() as app:
        await app.press("t")
        await app.enter("file", "class/one.toml")
        assert "It pays 7." in app.text


def step_with(line):
    text = f'title = "T"\n[[steps]]\nscenario = "forest"\nsay = "Look."\n{line}'
    return parse_lesson(text, "mine").steps[0]


@pytest.mark.parametrize(("typed", "meant"), [("2", 2), ('"2"', 2), ('"Solve"', "solve")])
def test_a_steps_sweeps_are_read_as_people_type_them(typed, meant):
    assert step_with(f"sweeps = {typed}").sweeps == meant


@pytest.mark.parametrize("typed", ["1001", "-1", "1.5", "true", '"all"', "[1]"])
def test_a_steps_sweeps_must_be_a_count(typed):
    with pytest.raises(bt.InputError, match=r"step 1\.sweeps"):
        step_with(f"sweeps = {typed}")


def test_the_record_survives_damage_and_later_versions():
    path = Path("progress.json")
    path.write_bytes(b"\xff{broken")
    assert Record(path).finish("a")
    assert Path("progress.damaged").read_bytes() == b"\xff{broken"
    assert json.loads(path.read_text()) == {"version": 1, "done": ["a"]}
    stale = Record(path)
    path.write_text('{"version": 2, "done": ["b"], "stars": 3}')
    stale.finish("c")
    assert json.loads(path.read_text()) == {"version": 2, "done": ["a", "b", "c"], "stars": 3}
    assert not Record(path / "below a file").finish("d")


@pytest.mark.parametrize("name", ["exits-4x3", "student", "cliff"])
@running
async def test_drills_hide_ask_and_reveal(name):
    async with opened(name, backup="optimality") as app:
        model = naive.as_table(app.frame.mdp)
        await app.press("d")
        for kind in "next", "q", "best", "return":
            v = dict(zip(app.frame.mdp.states, app.frame.v, strict=True), end=0)
            gamma = app.frame.settings.gamma
            q = {a: naive.q(model, gamma, v, app.selected, a) for a in model[app.selected]}
            assert "?" in app.text.split("Drill")[0]
            assert "◀ max" not in app.text
            assert not re.search(r"at most|\d+ outcomes", app.text.split("Equation")[-1])
            answer = {
                "next": f"{max(q.values()):.3f}",
                "q": f"{q[app.frame.mdp.action_name(app.workbench.pair)]:.3f}",
                "best": max(q, key=q.get),
                "return": "+".join(
                    f"({r})*{gamma}^{t}" for t, r in enumerate(app.workbench.display.rewards)
                ),
            }[kind]
            await app.enter(answer)
            assert "✓ Yes" in app.text
            await app.press("enter")
        assert "4 of 4 right" in app.text


@running
async def test_a_wrong_answer_is_diagnosed():
    async with opened(
        naive.scenario({"a": {"x": [(0.5, "a", 4), (0.5, "b", 2)]}, "b": {}}), initial=10
    ) as app:
        await app.press("d")
        await app.enter("0.9*(3 + 5)")
        assert "It is 7.5. Possibly you applied γ to the reward too" in app.text


@pytest.mark.parametrize(("key", "shown"), [("Space", "press space"), ("spacebar", "'space'?")])
@running
async def test_a_lesson_cannot_wait_for_a_key_that_does_not_exist(key, shown):
    step = f'scenario = "racing"\nsay = "Go."\npress = ["{key}"]'
    Path("mine.toml").write_text(f'title = "Mine"\n[[steps]]\n{step}\n')
    async with opened() as app:
        await app.press("t")
        await app.enter("own", "mine.toml")
        assert shown in await app.screen()
