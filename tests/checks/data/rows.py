"""Five questions and answers, in each shape of row."""

from tests.checks.data.models import CHAT, CLOSE, HEADER, OPEN

PAIRS = [
    ("name the fish", "cod"),
    ("two and two", "four"),
    ("the sky is", "clear"),
    ("a red fruit", "cherry"),
    ("ice is", "cold"),
]
FAULTY = (2, 4)
LONG = "the tide is high and the boats are in, " * 4 + "so we sail"
MASKED = -100


def says(role, content, **more):
    return {"role": role, "content": content, **more}


def conversation(question, answer):
    return {"messages": [says("user", question), says("assistant", answer)]}


def chat_completion(question, answer):
    return {"prompt": [says("user", question)], "completion": [says("assistant", answer)]}


def chat_pair(question, answer, rejected="no"):
    answers = {"chosen": [says("assistant", answer)], "rejected": [says("assistant", rejected)]}
    return {"prompt": [says("user", question)], **answers}


def implied_chat_pair(question, answer, rejected="no"):
    sides = {"chosen": answer, "rejected": rejected}
    return {name: conversation(question, said)["messages"] for name, said in sides.items()}


def sharegpt(question, answer):
    turns = [("human", question), ("gpt", answer)]
    return {"conversations": [{"from": who, "value": said} for who, said in turns]}


def alpaca(question, answer):
    return {"instruction": question, "input": "", "output": answer}


def completion(question, answer):
    return {"prompt": question, "completion": f" {answer}"}


def pair(question, answer, rejected="no"):
    return {"prompt": question, "chosen": f" {answer}", "rejected": f" {rejected}"}


def text(question, answer):
    return {"text": f"{question} {answer}"}


def masked(column, model=CHAT):
    """Return a shape of ids, whose prompt is masked by this column."""

    def row(question, answer, end=CLOSE):
        prompt = model.ids(f"{OPEN}user\n{question}{CLOSE}\n{HEADER}")
        said = model.ids(answer + end)
        if column == "labels":
            return {"input_ids": prompt + said, column: [MASKED] * len(prompt) + said}
        return {"input_ids": prompt + said, column: [0] * len(prompt) + [1] * len(said)}

    row.__name__ = column
    return row


CHATS = [conversation, chat_completion, chat_pair, implied_chat_pair, sharegpt, alpaca]
MASKS = [masked(column) for column in ("labels", "completion_mask", "assistant_masks")]
WITH_A_PROMPT = [*CHATS, completion, pair, *MASKS]
OF_TEXT = [*CHATS, completion, pair, text]
SHAPES = [*OF_TEXT, *MASKS]


def five(sound, faulty=None):
    """Return a row for each pair. If `faulty` is given, it makes the rows of FAULTY."""
    return [
        (faulty if faulty and number in FAULTY else sound)(*each)
        for number, each in enumerate(PAIRS, 1)
    ]


def padded(ids, pad, length=32, labels=True, attention_mask=False):
    more = length - len(ids)
    row = {"input_ids": ids + [pad] * more}
    row |= {"labels": ids + [MASKED] * more} if labels else {}
    return row | ({"attention_mask": [1] * len(ids) + [0] * more} if attention_mask else {})
