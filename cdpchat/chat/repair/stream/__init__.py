"""Working out the description of a site's stream from the traffic of two probes. No I/O."""

from collections.abc import Iterator, Sequence

from attrs import evolve

from cdpchat.chat.repair.stream.fields import find_end, find_id, find_prompt, find_texts
from cdpchat.chat.repair.stream.probe import Channel, Probe, channels_of, glob_of
from cdpchat.chat.repair.stream.rehearsal import rehearse
from cdpchat_drivers.catalog import builds_on_description
from cdpchat_drivers.site import Site, WireHooks

__all__ = ["Probe", "describe_stream", "rehearse"]

# Servers that speak OpenAI's API put reasoning beside the text, and a probe may have had none.
_OPENAI_TEXT = "choices[*].delta.content"
_OPENAI_REASONING = "choices[0].delta.reasoning_content || choices[0].delta.reasoning"


def describe_stream(site: Site, probes: Sequence[Probe]) -> WireHooks | None:
    """A description by which every probe's stream gives the answer that the page showed."""
    for channels in channels_of(probes):
        for reading in _readings(channels, probes):
            for wire in _routes(site.wire, reading, channels, probes):
                if all(rehearse(evolve(site, wire=wire), probe) for probe in probes):
                    return wire
    return None


def _readings(channels: Sequence[Channel], probes: Sequence[Probe]) -> Iterator[WireHooks]:
    """Where the text and its end lie, best first."""
    is_shared = any(not channel.ends_with_the_answer for channel in channels)
    for text in find_texts(channels, [probe.shown for probe in probes]):
        end = find_end(channels, text, is_shared=is_shared)
        if end or not is_shared:
            wire = WireHooks(
                framing=channels[0].framing,
                text=text.adding,
                whole_text=text.replacing,
                reasoning=_OPENAI_REASONING if text.adding == _OPENAI_TEXT else "",
                end=end,
            )
            if is_shared and (answer_id := find_id(channels, text)):
                yield evolve(wire, answer_id=answer_id)
            yield wire


def _routes(
    known: WireHooks | None, wire: WireHooks, channels: Sequence[Channel], probes: Sequence[Probe]
) -> Iterator[WireHooks]:
    """The requests that carry it: as the site file has them, then with a gate, then with none."""
    if known:
        own = "" if builds_on_description(known.format) else known.format
        wire = evolve(wire, format=own, guest=known.guest, history=known.history if own else ())
        routes = {"send": known.send, "resume": known.resume, "standing": known.standing}
        yield evolve(wire, **routes, prompt=known.prompt)  # type: ignore[arg-type]
    paths = _distinct([channel.path for channel in channels if channel.path])
    stands = any(channel.stands for channel in channels)
    wire = evolve(wire, standing=paths if stands else (), resume=() if stands else paths)
    if sends := [probe.send() for probe in probes if probe.send()]:
        prompt = find_prompt([send.body or b"" for send in sends if send], probes)
        send = _distinct([glob_of(send.url) for send in sends if send and send.url])
        others = tuple(path for path in wire.resume if path not in send)
        yield evolve(wire, send=send, resume=others, prompt=prompt)
        yield evolve(wire, resume=_distinct([*send, *wire.resume]) if not paths else wire.resume)


def _distinct(paths: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(paths))
