"""A chat template's marks, told from the same text in the code's own strings and comments."""

import re

_END = r"<\|(?:im_end|endoftext|end_of_text|eot_id|eom_id|end|return|EOT|END_OF_TURN_TOKEN)\|>"
_END += r"|<｜end▁of▁sentence｜>|<end_of_turn>|<eos>|</s>"
_START = r"<\|(?:im_start|start_header_id|start_of_role|start|system|user|assistant)\|>|<start_of_turn>|<｜User｜>|<s>"
_OWN_TURN = re.compile(r"\A\s*(?:<\|im_start\|>assistant|<start_of_turn>model|<\|assistant\|>)\n")
_ENDS = re.compile(rf"(?:{_END}|\s)*")
_NEXT_TURN = re.compile(rf"{_START}|Human:")
_STRING = re.compile(r""""[^"]*"|`[^`]*`|(?<!\w)[rbf]?'[^']*'""")
_QUOTE = re.compile(r"""["`]|(?<!\w)[rbf]?'""")
_COMMENT = re.compile(r"^\s*(?:#|//|--|/?\*|<!--)|\s(?:#|//|/\*)")


def after_reasoning(reply: str) -> str:
    """Reasoning may lack its opening tag."""
    is_opened = reply.lstrip().startswith("<think>")
    for closing in re.finditer("</think>", reply):
        before, after = reply[: closing.start()], reply[closing.end() :]
        is_own = "<think>" in before or _is_in_block(before) or _is_in_string(before) or _is_in_comment(before, after)
        if is_opened or not is_own:
            return after
    return "" if is_opened else reply


def without_turn_marks(reply: str) -> str:
    """A server with the wrong template lets the end of the turn through, and the model may go on past it."""
    reply = _OWN_TURN.sub("", reply)
    for end in re.finditer(_END, reply):
        before, after = reply[: end.start()], _ENDS.sub("", reply[end.end() :], count=1)
        if _is_in_comment(before, "") or (end[0] == "</s>" and before.count("<s>") > before.count("</s>")):
            continue
        is_shown = _is_in_block(before) and re.search(r"^\s*```\s*$|</file>", after, re.M)
        is_own = is_shown or _is_in_string(before) or re.search(_START, before)
        if not after or (not is_own and (before.endswith("\n") or _NEXT_TURN.match(after))):
            return before
    return reply


def _is_in_block(before: str) -> bool:
    return len(re.findall(r"^\s*```", before, re.M)) % 2 == 1 or before.count("<file ") > before.count("</file>")


def _is_in_string(before: str) -> bool:
    line = before.rpartition("\n")[2].replace("```", "")
    return any(before.count(it * 3) % 2 for it in "\"'") or bool(_QUOTE.search(_STRING.sub("", line)))


def _is_in_comment(before: str, after: str) -> bool:
    """A comment mentions a mark between words. A template's mark is stuck to the end of the line."""
    line = before.rpartition("\n")[2]
    return bool(_COMMENT.search(line) and (line[-1].isspace() or after.partition("\n")[0].strip()))
