"""docs/reference.md keeps in step with the options and the commands."""

import typer.main

from k2ga_core.cli import app
from k2ga_core.data.columns.choices import CHOICES
from k2ga_core.settings import OPTIONS, PRESETS
from tests.shared import ROOT

REFERENCE = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")


def option_table():
    def shown(value):
        return "" if value in ((), {}) else f"`{value!r}`".replace("'", '"')

    lines = ["| keyword | default | `paper` | meaning |", "|---|---|---|---|"]
    for name, option in OPTIONS.items():
        default, paper = (shown(getattr(PRESETS[preset], name)) for preset in ("default", "paper"))
        choices = ", ".join(f"`{choice}`" for choice in option.choices)
        more = f"One of {choices}." if option.kind == "choice" else f"{choices} means none."
        meaning = f"{option.help} {more}" if choices else option.help
        lines.append(f"| `{name}` | {default} | {paper * (paper != default)} | {meaning} |")
    return "\n".join(lines) + "\n"


def test_the_table_of_options_is_that_of_the_settings():
    assert option_table() in REFERENCE, "Run: python -m tests.test_reference"


def test_every_command_and_each_of_its_own_flags_is_listed():
    for name, command in typer.main.get_command(app).commands.items():
        line = next(line for line in REFERENCE.splitlines() if line.startswith(f"| `k2ga {name}"))
        own = [each for each in command.params if not each.rich_help_panel]
        flags = {each.opts[0] for each in own if each.opts[0].startswith("--")}
        for flag in flags - {"--out", "--json", "--run"}:
            assert flag.removeprefix("--") in line, (name, flag)


def test_every_choice_for_a_column_is_listed():
    page = (ROOT / "docs" / "data.md").read_text(encoding="utf-8")
    assert [choice for choice in CHOICES if f"`{choice}`" not in page] == []


if __name__ == "__main__":
    start = REFERENCE.index("| keyword | default |")
    text = REFERENCE[:start] + option_table() + REFERENCE[REFERENCE.index("\n\n", start) + 1 :]
    (ROOT / "docs" / "reference.md").write_text(text, encoding="utf-8")
