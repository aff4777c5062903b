"""A subcommand that is made from a method's declaration. Each param is an option."""

import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, Literal, get_args, get_origin

import click

from bridge.app.cli.forms import Form
from bridge.app.cli.output import connected, json_option, print_json, print_text, socket_option
from bridge.base.errors import Invalid
from bridge.base.methods.declare import Param, Stream
from bridge.base.text import parse_span


class MethodCommand(click.Command):
    def __init__(self, form: Form[Any]) -> None:
        self.form = form
        self._options = {name: _option(name, param) for name, param in form.method.params().items()}
        params: list[click.Parameter] = [*self._options.values(), *form.own_options]
        if form.usage:
            params.append(click.Argument(["words"], nargs=-1, metavar=form.usage))
        super().__init__(form.method.name, params=params, help=form.help)
        socket_option(json_option(self))

    def free_places(self, ctx: click.Context) -> list[str]:
        """The params that words stand for, but for those that were given as options."""
        return [name for name in self.form.places if ctx.params.get(name) is None]

    def invoke(self, ctx: click.Context) -> None:
        self._place_words(ctx)
        given = {name: ctx.params[name] for name in self._options if ctx.params[name] is not None}
        params = {**self.form.defaults, **given}
        for name, param in self.form.method.params().items():
            if param.required and name not in params:
                wanted = name.upper() if name in self.form.places else self._options[name].opts[0]
                raise click.UsageError(f"{wanted} is missing: {param.about.text}.", ctx)
        request, as_json = self.form.method(**params), ctx.params["as_json"]
        show = print_json if as_json else lambda result: print_text(self.form.render(result))
        if warning := self.form.warning(request):
            click.echo(warning, err=True)
        if isinstance(request, Stream):
            with suppress(KeyboardInterrupt), connected(ctx.params["socket"], as_json) as client:
                for item in client.follow(request):
                    show(item)
            return
        with connected(ctx.params["socket"], as_json) as client:
            result = client.perform(request)
        show(result)
        sys.exit(self.form.has_failed(result))

    def _place_words(self, ctx: click.Context) -> None:
        words, places = list(ctx.params.get("words", ())), self.free_places(ctx)
        if "maid" in places and "args" in places:  # She is named only if a word is left over for her.
            last = places.index("args") - 1
            if len(words) <= last or _is_pair(words[last]):
                places.remove("maid")
        for name in places:
            if name == "args":
                ctx.params[name], words = _object(words), []
            elif name == "line":
                ctx.params[name], words = " ".join(words), []
            elif words:
                ctx.params[name] = self._options[name].type.convert(words.pop(0), self._options[name], ctx)
        if words:
            raise click.UsageError(f"Got an unexpected extra argument ({' '.join(words)})", ctx)


def _option(name: str, param: Param) -> click.Option:
    flag, about = "--" + name.replace("_", "-"), f"{param.about.text}."
    option = partial(click.Option, help=about)
    if name == "within":
        return option([flag], callback=_seconds, metavar="TIME", help="Only the last 90s, 30m, 8h or 2d.")
    if name == "maids":  # A name may hold a comma.
        return _repeated([name, "--maid", flag], list, "TEXT", about)
    if param.type == list[str]:
        return _repeated([flag], _split_commas, "A,B", about)
    if get_origin(param.type) is list:
        return _repeated([flag], lambda words: [_object([word]) for word in words], "JSON", about)
    if get_origin(param.type) is dict:
        return _repeated([flag], _object, "NAME=VALUE", about)
    if get_origin(param.type) is Literal:
        return option([flag], type=click.Choice(get_args(param.type)))
    if param.type is bool:
        return option([f"{flag}/--no-{flag[2:]}"], default=None)
    return option([flag], type=param.type)


def _repeated(
    flags: list[str], gather: Callable[[Sequence[str]], object], metavar: str, about: str
) -> click.Option:
    return click.Option(
        flags,
        multiple=True,
        callback=lambda ctx, option, words: gather(words) if words else None,
        metavar=metavar,
        help=f"{about} May be repeated.",
    )


def _seconds(ctx: click.Context, option: click.Parameter, text: str | None) -> float | None:
    try:
        return None if text is None else parse_span(text)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


def _split_commas(words: Sequence[str]) -> list[str]:
    return [part.strip() for word in words for part in word.replace("，", ",").split(",")]


def _is_pair(word: str) -> bool:
    return "=" in word or word.lstrip().startswith("{")


def _object(words: Sequence[str]) -> dict[str, Any]:
    pairs: dict[str, Any] = {}
    for word in words:
        if not _is_pair(word):
            raise Invalid(f"the argument {word!r} must be NAME=VALUE, as in task_id=farm, or a JSON object")
        if word.lstrip().startswith("{"):
            from bridge.base.jsontext import loads  # It is slow to import.

            pairs |= loads(word)
        else:
            name, _, pairs[name] = word.partition("=")
    return pairs
