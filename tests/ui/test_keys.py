import threading
from pathlib import Path

import pytest
from driving import opened, running

import bellman_tui as bt
from bellman_tui.formats.load import bundled_text
from bellman_tui.model.progress import report
from bellman_tui.ui.dialogs import Menu, Page, Prompt
from bellman_tui.workbench.setting_up import configure


@running
async def test_stepping_changing_and_going_back():
    async with opened() as app:
        assert app.selected == "r0c2"
        await app.press("space", "space")
        assert app.value("r0c2") == pytest.approx(0.72)
        await app.press("g", *"1/2", "enter", "m")
        assert app.value("r0c2") == pytest.approx(0.72)
        assert all(part in app.text.splitlines()[0] for part in ("expectation", "γ 0.5", "sweep 2"))
        await app.press("r")
        assert (app.value("r0c2"), app.frame.settings.gamma) == (0, 0.5)
        await app.press(*"bbbbB")
        assert (app.frame.sweep, app.frame.settings.gamma, app.frame.settings.backup) == (
            2,
            0.9,
            "optimality",
        )
        await app.press("c")
        assert "The error that remains is" in app.text
        await app.press("C")
        assert "true values" in app.text or "· true" in app.text


@running
async def test_a_bad_number_keeps_the_prompt_open():
    async with opened() as app:
        await app.press("g")
        await app.enter("1.5")
        assert "1.5 is not a number between 0 and 1" in await app.screen()
        await app.press("escape", "space")
        assert (app.frame.settings.gamma, app.frame.sweep) == (0.9, 1)


@running
async def test_one_cursor_and_following_terms():
    async with opened() as app:
        await app.press("space", "tab", "tab")
        assert "‹1.000›" in app.text
        assert "▸right" in app.text
        await app.press("enter")
        assert app.selected == "r0c3"
        await app.press("backspace", "escape", "j", "h")
        assert app.selected == "r1c0"


@running
async def test_arrows_in_a_graph_and_the_mouse():
    async with opened("job-hunt", (120, 36)) as app:
        await app.press("up")
        assert app.selected == "day_job"
        await app.press("right")
        assert app.selected == "ml"
        y, line = next(
            (y, line) for y, line in enumerate(app.text.splitlines()) if "deep_rl" in line[:60]
        )
        await app.pilot.click(offset=(line.index("deep_rl"), y))
        assert app.selected == "deep_rl"
        await app.pilot.click(offset=(2, 35))
        assert app.frame.sweep == 1


@running
async def test_in_place_marks_fresh_inputs_and_synchronous_keeps_them_waiting():
    async with opened("sutton-4x4", (120, 36), order="in-place") as app:
        await app.press("n")
        assert (app.selected, app.value("r0c1")) == ("r0c2", -1)
        assert "-1.000*" in app.text
    async with opened("sutton-4x4", (120, 36)) as app:
        await app.press("n")
        assert app.value("r0c1") == 0
        assert "→-1.000" in app.text


@running
async def test_setting_a_value_and_backing_up_out_of_turn():
    async with opened() as app:
        await app.press("right", "e")
        await app.enter("value", "10")
        await app.press("left", "u")
        assert (app.value("r0c2"), app.frame.sweep) == (pytest.approx(7.2), 0)


@running
async def test_play_runs_policy_iteration_to_its_end():
    async with opened(
        "russell-norvig-4x3", policy="always-left", method="policy-iteration", evaluation=10
    ) as app:
        assert "The loop r0c0, r1c0, r2c0 loses for ever" in app.text
        await app.press(*"+++++p")
        await app.until(lambda: not app.controller.playing)
        assert "it is optimal" in app.text
        assert app.value("r2c0") == pytest.approx(0.705, abs=5e-4)


@running
async def test_your_own_policy_and_its_cost():
    async with opened("two-state", (120, 36)) as app:
        await app.press("e")
        await app.enter("action", "a2")
        await app.press("C", "6", *",,")
        assert app.value("s1") == pytest.approx(-9)
        assert "largest cost 0.429" in app.text
        assert "a2 earns 0.225 less than a1" in app.text


@running
async def test_sweeps_that_go_astray_say_so():
    Path("m.csv").write_text("s,a,s',p,r\ns,wait,s,1,0\ns,go,t,1,1\nt,pay,end,1,-2\n")
    async with opened("m.csv", gamma=1) as app:
        await app.press("space")
        assert "Sweeps settle at 1 in s, but its true value is 0" in app.text


@running
async def test_exact_fractions_and_the_direct_solution():
    async with opened("student", (120, 36)) as app:
        await app.press("x", "=")
        assert "V(C3) = 96/13" in app.text
        await app.press("C", "1")
        assert "[96/13]" in app.text


@running
async def test_the_gamma_view():
    async with opened("corner-goal", (120, 36)) as app:
        await app.press("4")
        assert any(
            all(x in line for x in ("0.00001", "0.03125", "0.95099"))
            for line in app.text.splitlines()
        )
    async with opened("two-state", (120, 36)) as app:
        await app.press("<", "C")
        assert "γ 10/11" in app.text
        assert "s1: a2 → a1" in app.text


@running
async def test_a_move_picked_by_hand():
    async with opened("student", method="sarsa", alpha=0.5) as app:
        await app.press("u")
        await app.enter("pub", "C2", "sleep")
        assert "Q(C3, pub) ← 0.000 + 0.5·1.000 = 0.500" in app.text
        assert "full expected backup would give 1.000" in app.text


@running
async def test_typed_rewards():
    async with opened() as app:
        await app.press("R")
        await app.enter("1, 2, 3, 4, 0")
        assert "G = 1 + 1.8 + 2.43 + 2.916 + 0 = 8.146" in app.text


@running
async def test_why_is_my_number_different():
    async with opened("corner-goal") as app:
        await app.press("C", "/")
        await app.enter("r0c0")
        await app.press("D")
        await app.enter("0.9^6")
        assert "discounted-reward" in await app.screen()


@running
async def test_edit_undo_save_and_quit():
    Path("m.toml").write_text(bundled_text("exits-4x3"), "utf-8")
    async with opened("m.toml", gamma=0.5) as app:
        await app.press("space", "space", "e")
        await app.enter("wall down")
        assert (app.frame.mdp.size, app.value("r0c2"), app.frame.settings.gamma) == (
            10,
            pytest.approx(0.4),
            0.5,
        )
        await app.press("b")
        assert (app.frame.mdp.size, app.controller.unsaved) == (11, False)
        await app.press("B", "q")
        assert isinstance(app.app.screen, Menu)
        await app.enter("save", "")
    assert Path("m.toml").read_text("utf-8") == bundled_text("exits-4x3").replace(
        ". # . X", ". # # X"
    )


@running
async def test_a_file_edited_elsewhere_reloads_unless_broken():
    Path("m.csv").write_text("s,s',p,r\na,b,1,1\n")
    async with opened("m.csv") as app:
        await app.press("space")
        Path("m.csv").write_text("s,s',p,r\nz,a,1,0\na,b,1,5\n")
        await app.until(lambda: app.frame.mdp.size == 3)
        assert (app.selected, app.value("a")) == ("a", 1)
        Path("m.csv").write_text("s,s',p,r\na,b,0.5,5\n")
        await app.until(lambda: app.controller.fault or isinstance(app.app.screen, Page))
        assert "sum to 0.5" in await app.screen()
        assert app.frame.mdp.size == 3


@running
async def test_opening_a_bad_file_keeps_the_work():
    async with opened() as app:
        await app.press("space", "o")
        await app.enter("file", "nothing.csv")
        assert isinstance(app.app.screen, Prompt)
        assert "No such file" in await app.screen()
        assert app.frame.sweep == 1
        await app.press("escape", "o")
        await app.enter("job")
        assert app.frame.scenario.title == "Job hunt"


@running
async def test_exports():
    async with opened("job-hunt") as app:
        await app.press("C", "y")
        await app.enter("copy markdown")
        assert "⅓(−10 + 14.28125)" in app.app.clipboard
        for what, name in ("values", "v.csv"), ("screen", "s.svg"), ("latex", "w.tex"):
            await app.press("y")
            await app.enter(f"save {what}", name)
    assert "rl,6.562" in Path("v.csv").read_text("utf-8-sig")
    assert "14.28125" in Path("s.svg").read_text("utf-8")
    assert Path("s.svg").read_text("utf-8").startswith('<svg xml:space="preserve" ')
    assert r"\text{day\_job}" in Path("w.tex").read_text("utf-8")


@running
async def test_names_stay_text():
    Path("m.csv").write_text("s,a,s',p,r\n[/x],[@click=app.quit]a\\,[b]\\,1,1\n")
    async with opened("m.csv", (120, 36)) as app:
        assert "[/x]" in app.text
        await app.press("e")
        assert "Edit [/x]" in await app.screen()
        await app.enter("action")
        assert "[@click=app.quit]a\\" in await app.screen()


@running
async def test_keys_answer_during_slow_work_and_escape_cancels_it():
    stopped = threading.Event()

    def endless(frame):
        try:
            while not stopped.wait(0.001):
                report("Thinking", 0.5)
        finally:
            stopped.set()

    async with opened(patience=0.01) as app:
        app.controller.do(endless)
        await app.press("down")
        assert app.selected == "r1c2"
        await app.until(lambda: "Thinking… 50%" in app.text)
        await app.press("escape", "space")
        await app.until(lambda: stopped.is_set() and app.frame.sweep == 1)


@running
async def test_keys_that_wait_behind_a_change_of_method():
    go_on = threading.Event()

    def slowly(frame):
        go_on.wait(60)
        return configure(frame, method="sweeps")

    async with opened("student-chain", method="td", patience=0.01) as app:
        app.controller.do(slowly)
        await app.press("space", "u")
        await app.enter("Pub")
        go_on.set()
        await app.until(lambda: app.controller.fault)
        assert (app.frame.sweep, "changed meanwhile" in app.text) == (1, True)


@pytest.mark.parametrize("size", [(200, 50), (200, 30), (160, 56)])
@running
async def test_an_action_named_with_digits_never_joins_a_value(size):
    async with opened("jacks-rental", size) as app:
        await app.press("C")
        assert " 569.1 [574.9] 580.5 " in app.text


@running
async def test_a_key_that_does_not_apply_says_why():
    async with opened("jacks-rental") as app:
        for key, reason in (
            ("b", "the beginning"),
            ("w", "no exact backup"),
            ("x", "exact fractions need"),
            ("4", "at most 120"),
        ):
            await app.press(key)
            assert reason in app.text


@running
async def test_the_panes_say_what_a_tie_hides():
    Path("map.txt").write_text("S.\n.G")
    async with opened("map.txt", (120, 36), gamma=1) as app:
        assert "actions are greedy for sweep 1" in app.text
        await app.press("C", "down")
        assert "Some tied actions in r1c0 may never finish. These make progress: right." in app.text
        assert "←↑→↓" not in app.text
    Path("map.txt").write_text("S" + "." * 60 + "G")
    async with opened(bt.load("map.txt", step_reward=-1), (120, 36), gamma=0.3) as app:
        await app.press("C")
        assert "r0c0 are too close to tell. These lead towards better states: right." in app.text
        assert "≈→" in app.text


@running
async def test_a_huge_value_elsewhere_hides_no_small_one():
    rows = (
        "a,low,end,1,1e-7 a,high,end,1,2e-7 b,x,c,1,0.1 c,x,d,1,0.2 d,x,end,1,-0.3 t,x,end,1,1e12"
    )
    Path("m.csv").write_text(f"s,a,s',p,r {rows}".replace(" ", "\n"))
    async with opened("m.csv", (120, 36), gamma=1) as app:
        for key in "c", "C":
            await app.press(key)
            assert ("[2e-7]" in app.text, app.text.count("◀ max"), app.value("b")) == (True, 1, 0)


@running
async def test_the_header_and_the_status_say_what_was_done():
    async with opened("forest", (120, 36), order="in-place", max_moves=3) as app:
        assert "· in place" in app.text.splitlines()[0]
        await app.press("backspace")
        assert "there is nowhere to return to; Enter follows a term" in app.text
        await app.press("5", "space")
        assert "Episode 1 was cut after 3 moves." in app.text


@running
async def test_sarsa_has_one_header_on_its_update_and_away_from_it():
    async with opened("cliff", (140, 36), method="sarsa") as app:
        for key in "n", "up", "right":
            await app.press(key)
            assert "SARSA · expectation · policy ε-greedy · max Q shown" in app.text
