"""A Deep Research run: a turn with its plan, then a turn that gains the report."""

from attrs import Factory, define

from ..script import Reply

START = "Start research"
PLAN_STEP = "Read what growers and importers have published on tea."

_HOLDER = "http://googleusercontent.com"
_PLANNED, _RUNNING, _DONE = 2, 3, 5


@define
class Research:
    """`report` cites the keys of `sources` as `[cite: 2, 3]`. It runs until `done` is set."""

    report: str
    sources: dict = Factory(dict)
    # Each is a heading and a text.
    thoughts: list = Factory(list)
    done: bool = False

    def reply(self, prompt):
        if prompt == START:
            return Reply(f"I'm on it.\n{_HOLDER}/immersive_entry_chip/0", end_signal=False)
        return Reply(f"Here is my plan.\n{_HOLDER}/deep_research_confirmation_content/0")

    def slots(self, prompt):
        """Those of the candidate's rich content, and its documents."""
        if prompt != START:
            plan = ["Tea", [[1, "Research websites", PLAN_STEP]], "A few minutes", [START]]
            return {55: plan, 69: _PLANNED}, []
        pages = {n: ["https://icon.example/", s.url, s.title] for n, s in self.sources.items()}
        steps = [[*[None] * 5, list(thought)] for thought in self.thoughts]
        steps += [[*[None] * 4, [None, None, page]] for page in pages.values()]
        marker = f"[cite: {', '.join(map(str, pages))}]"
        cited = [{"44": [[[marker], [[None, None, None, [page]] for page in pages.values()]]]}]
        document = ["im_1", None, "Tea", "agency-placeholder-task-id"]
        rich = {57: [None, [None, None, steps]], 69: _DONE if self.done else _RUNNING}
        return rich, [[*document, self.report, cited] if self.done else [*document, ""]]
