"""Says what to do about rows that are cut. It never advises a length that the model cannot take."""

from catalog.checks.data.faults import FileFault
from catalog.core.text import counted

_PERCENT = 99


def length_advice(fault: FileFault) -> str:
    lengths, most = fault.file.lengths, fault.model.most_tokens
    usual, longest = lengths.percentile(_PERCENT), max(lengths)
    limit = fault.limit.tokens if fault.limit else 0

    def shorten(length: int) -> str:
        rows = counted(lengths.over(length), "row")
        return f"shorten, split or drop the {rows} with more than {length} tokens"

    if most and usual > max(most.tokens, limit):
        raised = f"train with a max_length of {most.tokens}, and " if limit < most.tokens else ""
        return (
            f"{raised}{shorten(max(most.tokens, limit))}. Keeping {_PERCENT}% of the rows whole "
            f"would take {usual} tokens, and the model's limit is {most.tokens}"
        )
    keeps_all = "" if most and longest > most.tokens else f"a max_length of {longest}"
    if usual == longest:
        return f"train with a max_length of {longest}, which keeps every row whole"
    if usual <= limit:
        advice = f"{shorten(limit)}; {_PERCENT}% of the rows have at most {usual} tokens"
    else:
        advice = (
            f"train with a max_length of {usual}, which keeps {_PERCENT}% of the rows whole, and "
            f"{shorten(usual)}"
        )
    return f"{advice}. Or train with {keeps_all}, which keeps all" if keeps_all else advice
