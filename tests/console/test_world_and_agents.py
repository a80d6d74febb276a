import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from support.console import button, field, go_to

MARKUP = "<img src=x><b>bold</b>"
GUIDE_GREEN, MAPPED = (0x1A, 0xA8, 0x5C), (0xD5, 0xEE, 0xE7)

# Resolves, once the canvas has that colour, to the middle of all that has it.
FIND_COLOUR = """async ([red, green, blue]) => {
    const canvas = document.getElementById("world-canvas");
    for (;;) {
        const {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        let [x, y, count] = [0, 0, 0];
        for (let at = 0; at < data.length; at += 4) {
            if (data[at] !== red || data[at + 1] !== green || data[at + 2] !== blue) continue;
            if (data[at + 3] !== 255) continue;
            x += at / 4 % canvas.width, y += Math.floor(at / 4 / canvas.width), count++;
        }
        if (count > 20) return {x: x / count, y: y / count};
        await new Promise((resolve) => setTimeout(resolve, 200));
    }
}"""


@pytest.fixture(scope="module")
def prankster(system):
    process = system.spawn("agent", Path(__file__).with_name("prankster.py"))
    yield
    process.terminate()
    process.wait()


def say(page, text):
    field(page, "Message").fill(text)
    field(page, "Message").press("Enter")


def last_line(page):
    return page.locator("#chat-lines li").last


def expect_motion(page):
    canvas = page.locator("#world-canvas")
    expect(canvas).to_have_attribute("data-tick", re.compile(r"\d"))
    expect(canvas).not_to_have_attribute("data-tick", canvas.get_attribute("data-tick"))


def test_the_mapper_is_drawn_at_work_chats_and_gives_routes(page):
    expect(page.locator("#world-name")).to_have_text("Office")
    expect(page.locator("#map-status")).to_contain_text(re.compile(r"[1-9]\d* m² mapped"))
    page.evaluate(FIND_COLOUR, MAPPED)
    say(page, "where are you?")
    expect(last_line(page)).to_have_text(re.compile(r"^I am at \d"))

    button(page, "lobby").click()
    expect(page.locator("#route")).to_have_text(re.compile(r"to lobby is \d+\.\d m"))
    page.locator("#world-canvas").click(position={"x": 4, "y": 4})
    # The top left corner is left of the world and, since y runs up, beyond its 16 m.
    expect(page.locator("#route")).to_have_text(re.compile(r"No route to -\d.*, (1[6-9]|2\d)"))


def test_a_world_whose_y_runs_down_is_drawn_that_way(page):
    rows = page.evaluate("""async () => {
        const {Camera} = await import("./world/camera.js");
        return [false, true].map((y_down) => {
            const camera = new Camera({canvas: {}, width: 148, height: 148, repaint() {}});
            camera.look({world_id: "square", bounds: [0, 0, 10, 10], y_down});
            return [camera.projection([0, 1]), camera.toWorld([24, 34])];
        });
    }""")
    assert rows == [[[24, 114], [0, 9]], [[24, 34], [0, 1]]]


def test_a_click_on_an_avatar_opens_a_chat_in_which_markup_stays_text(page, prankster):
    while field(page, "Chat with").input_value() != "prankster":  # it may just have been pushed
        page.locator("#world-canvas").click(position=page.evaluate(FIND_COLOUR, GUIDE_GREEN))
    expect(page.locator("#chat-about")).to_have_text(MARKUP)
    page.keyboard.type(MARKUP + "\n")
    expect(page.locator("#chat-lines li")).to_have_text([MARKUP, f"You said {MARKUP}"])
    expect(page.locator("main img")).to_have_count(0)


def test_any_verb_is_called_through_a_form_made_from_its_schema(page, prankster):
    go_to(page, "Agents")
    row = page.get_by_role("button", name=re.compile("^prankster"))
    expect(row).to_contain_text(re.compile(rf"\d ms{re.escape(MARKUP)}.*prank 1"))
    row.click()
    button(page, "echo").click()
    complaint = page.locator("#verb-complaint")
    button(page, "Call").click()
    expect(complaint).to_have_text("Text: this is needed")
    field(page, "Text").fill("no")
    button(page, "Call").click()
    expect(complaint).to_have_text(MARKUP)
    field(page, "Point").fill("1, two")
    button(page, "Call").click()
    expect(complaint).to_have_text("Point: “two” is not a number")

    for name, text in {"Text": "hi", "Times": "3", "Point": "1, 2.5", "Spot": '{"x": 4}'}.items():
        field(page, name).fill(text)
    field(page, "Loud").check()
    field(page, "Mood").select_option("wild")
    page.reload()
    button(page, "Call").click()
    expect(field(page, "Reply")).to_contain_text("got")
    sent = {"text": "hi", "times": 3, "loud": True, "mood": "wild", "point": [1, 2.5]}
    assert json.loads(field(page, "Reply").inner_text()) == {"got": sent | {"spot": {"x": 4}}}
    expect(page.locator("main img")).to_have_count(0)


def test_the_keyboard_alone_picks_a_spot_works_a_door_and_changes_tab(page, system):
    def tab_to(target):
        for _ in range(60):
            page.keyboard.press("Tab")
            if target.evaluate("(node) => node === document.activeElement"):
                return
        pytest.fail(f"Tab never reaches {target}")

    expect_motion(page)
    tab_to(page.locator("#world-canvas"))
    for key in ["ArrowUp"] * 25 + ["Enter"]:
        page.keyboard.press(key)
    expect(page.locator("#route")).to_contain_text("No route to 13, ")
    tab_to(field(page, "library"))
    for closed in (["library"], []):
        page.keyboard.press("Space")
        while system.call("world", "world.state")["closed_doors"] != closed:
            expect(field(page, "library")).to_have_attribute("aria-busy", "false")
            if field(page, "library").is_checked() and closed:  # somebody stood in it
                page.keyboard.press("Space")
    tab_to(page.get_by_role("link", name="Lab").first)
    page.keyboard.press("Enter")
    expect(button(page, "Train")).to_be_visible()


def test_a_reload_and_restarts_of_the_broker_and_the_console_lose_nothing(page, system):
    field(page, "Chat with").select_option("directory")
    say(page, "help")
    expect(last_line(page)).to_contain_text("Try:")
    field(page, "Message").fill("half a thought")
    assert "token" not in page.url
    page.reload()
    expect(last_line(page)).to_contain_text("Try:")
    expect(field(page, "Message")).to_have_value("half a thought")

    for name, notice in (("broker", "Waiting for the broker"), ("console", "is not running")):
        victim = system.process(name)
        system.launcher.suspend()  # or the outage might be too short to see
        try:
            victim.kill()
            expect(page.locator("#state")).to_contain_text(notice)
        finally:
            system.launcher.resume()
        expect(page.locator("#state")).to_have_text("Connected")
        expect_motion(page)
        expect(page.locator("#chat-lines")).to_contain_text("Try:")
    page.reload()
    expect(page.locator("#chat-lines")).to_contain_text("Try:")
    assert system.call("console", "console.link")["url"] == system.link


def test_without_the_token_the_page_says_where_to_get_it(context, system):
    page, origin = context.new_page(), system.link.partition("#")[0]
    page.goto(origin)
    expect(page.get_by_text("This page needs its link")).to_be_visible()
    page.goto(system.link)
    expect(page.locator("#state")).to_have_text("Connected")
    other = context.new_page()
    other.goto(f"{origin}#token={'0' * 32}")
    expect(other.locator("#state")).to_have_text("Not admitted")
    page.reload()
    expect(page.locator("#state")).to_have_text("Connected")
