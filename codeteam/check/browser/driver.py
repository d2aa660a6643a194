"""Takes steps in a page, and prints a line of JSON after each. It runs in the sandbox, and imports nothing of ours."""

import base64
import json
import os
import re
import signal
import sys
import time
import unicodedata
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from playwright.sync_api import Browser, Dialog, Error, Locator, Request, Response, sync_playwright

Json = dict[str, Any]

_PRESSED = "[type=button], [type=submit], [type=reset], [type=checkbox], [type=radio]"
_FIELDS = f"input:not({_PRESSED}, [type=file]), textarea, select"
_BUTTONS = f"button, summary, [role=button], [role=checkbox], [role=tab], [onclick], input:is({_PRESSED})"
_CONTROLS = Path(__file__).with_name("controls.js").read_text(encoding="utf-8")
_SHOWN = """() => [document.body?.innerText ?? '', [...document.querySelectorAll('input, textarea')]
  .filter((it) => it.offsetParent && !['checkbox', 'radio'].includes(it.type)).map((it) => it.value),
  [...document.querySelectorAll('canvas, img, svg, video, iframe, input, select, textarea, button')].length]"""
_SAMPLES = {
    **{"number": "3", "range": "3", "date": "2030-01-15", "time": "09:30", "datetime-local": "2030-01-15T09:30"},
    **{"month": "2030-01", "week": "2030-W03", "color": "#336699", "email": "ana@example.com", "tel": "5550100"},
    **{"url": "https://example.com/", "password": "Corr3ct-horse"},
}
_MOST_PRESSES = 12
_PATIENCE_SECONDS = 1.5


def likeness(wanted: str, name: str) -> float:
    """2 for the same name, and else the share of the wanted words that it has, less a little for each other word."""
    ours, theirs = _stems(wanted), _stems(name)
    if ours == theirs:
        return 2
    return len(ours & theirs) / max(len(ours), 1) * 0.95 ** len(theirs - ours)


def _stems(text: str) -> set[str]:
    plain = unicodedata.normalize("NFKD", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).replace("−", "-"))
    words = re.findall(r"[^\W_]+|[+%×-]", "".join(it for it in plain.lower() if not unicodedata.combining(it)))
    return {word[:5].removesuffix("s") for word in words} - {""}


class Visit:
    """One person at one page."""

    def __init__(self, browser: Browser, origin: str) -> None:
        self.origin = origin
        self.page = page = browser.new_page(
            viewport={"width": 1000, "height": 700}, locale="en-US", permissions=["clipboard-read", "clipboard-write"]
        )
        page.set_default_timeout(3000)
        page.set_default_navigation_timeout(15000)
        self.view: Json = {}
        self.patience = _PATIENCE_SECONDS
        self.typed: dict[int, str] = {}  # by the field's place
        self.alerts: list[str] = []
        self.outside: list[str] = []
        self.is_open = False
        self.pending: set[Request] = set()
        page.on(
            "pageerror",
            lambda it: self._add("errors", {"message": f"{it.name}: {it.message}", "stack": it.stack or ""}),
        )
        page.on("request", lambda it: self.pending.add(it))
        page.on("requestfinished", lambda it: self.pending.discard(it))
        page.on("requestfailed", self._lost)
        page.on("response", self._heard)
        page.on("dialog", self._answer)

    def take(self, step: Json) -> Json:
        self.view, self.alerts = {}, []
        try:
            if step["open"]:
                self._open(step["open"])
            elif step["reload"]:
                self.page.reload()
            elif step["fill"]:
                self._fill(step["fill"], step["text"], step["beside"])
            elif step["press"]:
                self._press(step["press"], step["beside"])
            else:
                self._explore()
        except Error as error:
            self.view |= {"obstacle": error.message.partition("\n")[0], "is_guess": not step["open"]}
        self._look(step)
        return self.view | {"outside": self.outside[:3]}

    def _open(self, path: str) -> None:
        """With empty storage. A new profile would cost a second."""
        if self.page.url.startswith(self.origin):
            self.page.evaluate("sessionStorage.clear()")
            self.page.goto("about:blank")
            everything = {"origin": self.origin, "storageTypes": "all"}
            self.page.context.new_cdp_session(self.page).send("Storage.clearDataForOrigin", everything)
        self.view, self.typed, self.pending, self.outside, self.is_open = {}, {}, set(), [], False
        self.patience = _PATIENCE_SECONDS
        self.page.goto(self.origin + path)
        self.is_open = True

    def _fill(self, name: str, text: str, beside: str) -> None:
        fields = self._controls(_FIELDS, beside)
        if not (field := self._best(name, fields)):
            choices = [it for it in self._controls("[type=radio]") if any(likeness(text, n) == 2 for n in it["names"])]
            if choices:
                return self._click(choices[0])
            self.view["is_guess"] = len(fields) > 1
            field = next((it for it in fields if it["place"] not in self.typed or len(fields) == 1), None)
        if not field:
            self.view["obstacle"] = f"The page has no field for {name}"
            return None
        return self._enter(field, text)

    def _enter(self, field: Json, text: str) -> None:
        element: Locator = field["element"]
        self.typed[field["place"]] = text
        if options := field["options"]:
            scores = [likeness(text, option) for option in options]
            self.view["is_guess"] = self.view.get("is_guess") or max(scores) < 1
            element.select_option(index=scores.index(max(scores)) if max(scores) else len(options) - 1)
        else:
            element.fill(text)
            if field["kind"] != "range":
                element.press("End")  # for a page that listens to keys

    def _press(self, name: str, beside: str) -> None:
        buttons = self._controls(f"{_BUTTONS}, a[href]", beside)
        if not (button := self._best(name, buttons)):
            plain = [it for it in buttons if it["kind"] not in ("checkbox", "radio", "", "a")]
            nearest = [it for it in plain if it["rowLength"] == min(other["rowLength"] or 0 for other in plain)]
            only = nearest if beside else plain
            if name.lower() == "enter":
                return self.page.keyboard.press("Enter")
            if len(only) != 1 or (beside and any(re.search(r"\w\w", it) for it in only[0]["names"])):
                self.view["obstacle"] = f"The page has no {name} button" + f" beside {beside}" * bool(beside)
                return None
            button, self.view["is_guess"] = only[0], True
        if self.typed and not beside:  # the page may rightly want a field that the steps know nothing of
            earlier = [it for it in self._controls(_FIELDS) if it["place"] < max(self.typed) + 2 and it["isEnabled"]]
            if any(not it["value"] and it["place"] not in self.typed for it in earlier):
                self.view["is_guess"] = True
        return self._click(button)

    def _click(self, button: Json) -> None:
        if button["isEnabled"]:
            button["element"].click(force=True)

    def _explore(self) -> None:
        """Fills in what is empty and presses each kind of button, those that appear on the way included."""
        pressed: set[str] = set()
        for _ in range(_MOST_PRESSES):
            for field in self._controls(_FIELDS)[:20]:
                if field["isEnabled"] and not field["value"]:
                    with suppress(Error):
                        self._enter(field, field["least"] or _SAMPLES.get(field["kind"], "12"))
            fresh = {
                name: it
                for it in reversed(self._controls(_BUTTONS))
                if it["isEnabled"] and (name := next(iter(it["names"]), it["kind"])[:40]) not in pressed
            }
            if self.view.get("errors") or not fresh:
                break
            name, button = min(fresh.items(), key=lambda it: it[1]["place"])
            pressed.add(name)
            self._add("done", name)
            with suppress(Error):
                self._click(button)
            self._settle()
        if not pressed and self.typed:
            self.page.keyboard.press("Enter")

    def _controls(self, selector: str, beside: str = "") -> list[Json]:
        found = self.page.locator(selector).filter(visible=True)
        controls = [
            it | {"place": place, "element": found.nth(place)}
            for place, it in enumerate(found.evaluate_all(_CONTROLS, beside))
        ]
        return [it for it in controls if it["rowLength"] or not beside]

    def _best(self, wanted: str, controls: list[Json]) -> Json | None:
        def score(it: Json) -> float:
            named = [likeness(wanted, name) for name in it["names"]]
            return max([*named, *(0.45 * likeness(wanted, hint) for hint in [*it["hints"], it["kind"]])])

        matching = [it for it in controls if score(it) > 0.3]
        return max(matching, key=lambda it: (-(it["rowLength"] or 0), score(it)), default=None)

    def _settle(self) -> None:
        until = time.monotonic() + 3
        self.page.wait_for_timeout(30)
        while time.monotonic() < until and any(it.resource_type != "eventsource" for it in self.pending):
            self.page.wait_for_timeout(60)

    def _look(self, step: Json) -> None:
        """A page may be a little late, so one that is not as expected is looked at again."""
        until = time.monotonic() + self.patience
        while True:
            self._settle()
            with suppress(Error):  # it is between two pages
                words, values, shapes = self.page.evaluate(_SHOWN)
                text = "\n".join([*self.alerts, words, *(it for it in values if it not in self.typed.values())]).strip()
                self.view |= {"text": text[:20_000], "is_blank": not (text or shapes)}
                is_there = all(
                    it.lower() in text.lower() for it in [*step["see"], *step["contains"], *step["in_order"]]
                )
                if is_there and (text or shapes) and not any(it in text for it in step["lacks"]):
                    return
            if time.monotonic() > until or self.view.get("errors"):
                self.patience = 0  # the rest of this scenario counts for little
                return

    def _heard(self, response: Response) -> None:
        request, path = response.request, unquote(urlsplit(response.url).path)
        if response.status < 400 and request.resource_type in ("fetch", "xhr"):
            self._add("answered", f"{request.method} {path}")
        if response.status < 400 or re.search(r"favicon|\.map$", path):
            return
        if request.resource_type in ("fetch", "xhr") or (self.is_open and request.is_navigation_request()):
            self._add("refused", f"{request.method} {path} -> {response.status}")
        else:
            self._add("missing", path)

    def _lost(self, request: Request) -> None:
        self.pending.discard(request)
        if request.resource_type in ("script", "fetch", "xhr") and not request.url.startswith(self.origin):
            self.outside.append(request.url)

    def _answer(self, dialog: Dialog) -> None:
        self.alerts += [dialog.message] * (dialog.type == "alert")
        dialog.accept(dialog.default_value or "12")

    def _add(self, key: str, item: object) -> None:
        if len(found := self.view.setdefault(key, [])) < _MOST_PRESSES:
            found.append(item)


def main() -> None:
    job = json.load(sys.stdin)
    flags = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=job["browser"], args=flags)
        visit = Visit(browser, job["origin"])
        print("ready", flush=True)
        for number, step in enumerate(job["steps"]):
            signal.alarm(job["seconds"])  # a page in an endless loop answers nothing
            view = visit.take(step)
            if number == len(job["steps"]) - 1:
                with suppress(Error):
                    view["screenshot"] = base64.b64encode(visit.page.screenshot(type="jpeg")).decode()
            print(json.dumps(view), flush=True)
        os._exit(0)  # the browser ends with the sandbox, which is quicker


if __name__ == "__main__":
    main()
