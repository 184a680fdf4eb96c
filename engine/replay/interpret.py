"""Runs the loop's templates as Python: for a plug-in that numba refuses, or to find its fault."""

import inspect
import linecache
import math
import sys
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from functools import partial
from numbers import Real
from types import FrameType
from typing import Any

import numpy as np

from overround.compiled import rebind
from overround.errors import InputError, unknown
from overround.plugins.faults import plugin_errors
from overround.replay import loop
from overround.replay.compile import Compiled, rule_constants, size_template
from overround.replay.contract import NO_BET, Plugin, Rule, Staking
from overround.replay.ledger import Ledger, is_oversized
from overround.replay.offer import NamedOffer, Offer, Slate
from overround.replay.offer_table import OfferTable
from overround.replay.shown import arguments
from overround.scenario.settings import Settings

_NO_NUMBERS = np.empty(0)
_is_oversized = is_oversized.py_func  # type: ignore[attr-defined]


def interpret_rule(rule: Rule, settings: Settings, table: OfferTable) -> Compiled:
    call = bind(rule, settings)

    def judge(record: Any, _: object) -> Any:
        offer, *_ = given = arguments(rule, record)
        verdict = guarded(rule, table, offer.match, call, *given)
        if isinstance(verdict, Real | np.bool_):
            return verdict
        if verdict is None:
            return NO_BET if rule.scores else False
        fault = f"returned {verdict!r}, which is no {'score' if rule.scores else 'bool'}"
        raise complaint(rule, table, offer.match, fault, last_line(rule.function, call, *given))

    return Compiled(rebind(loop.choose, judge=judge, **rule_constants(rule)), _NO_NUMBERS)


def interpret_size(
    staking: Staking, settings: Settings, table: OfferTable, ledger: Ledger
) -> Compiled:
    call = bind(staking, settings)

    def refuse(match: int, fault: str | None, *given: Any) -> None:
        if fault:
            raise complaint(staking, table, match, fault, last_line(staking.function, call, *given))

    def each(record: Any, bankroll: float, _: object) -> Any:
        offer, *_ = given = arguments(staking, record, float(bankroll))
        stake = guarded(staking, table, offer.match, call, *given)
        refuse(offer.match, stake_fault(staking, stake, offer.risk, ledger), *given)
        return stake

    def together(slate: Slate, _: object) -> Any:
        matches, risks = slate.offers["match"].tolist(), slate.offers["risk"].tolist()
        new, held = (offers.view(np.recarray) for offers in (slate.offers, slate.open_offers))
        slate = slate._replace(offers=new, open_offers=held)
        stakes = guarded(staking, table, matches[0], call, slate)
        if not isinstance(stakes, list | tuple | np.ndarray) or np.shape(stakes) != (len(risks),):
            refuse(matches[0], f"gave no array of {len(risks)} stakes, one an offer,", slate)
        for match, stake, risk in zip(matches, stakes, risks, strict=True):
            refuse(match, stake_fault(staking, stake, risk, ledger), slate)
        return stakes

    plan = together if staking.together else each
    return Compiled(rebind(size_template(staking), plan=plan), _NO_NUMBERS)


def bind(plugin: Plugin, settings: Settings) -> Callable[..., Any]:
    """Each replay gets its own copy of the settings, so that none inherits another's changes."""
    return partial(plugin.function, **deepcopy(dict(settings)))


def guarded(
    plugin: Plugin, table: OfferTable, match: int, call: Callable[..., Any], *given: Any
) -> Any:
    try:
        return call(*given)
    except (Exception, SystemExit) as error:
        with plugin_errors(f"{plugin.name}, on {table.describe(match)},"):
            if isinstance(error, AttributeError) and isinstance(error.obj, Offer):
                raise AttributeError(_no_field(str(error.name))).with_traceback(
                    error.__traceback__
                ) from None
            raise


def _no_field(name: str) -> str:
    if name in NamedOffer.__annotations__:
        return f"offer.{name} reaches only a rule that is a class. A function can take a Match."
    return unknown("field of an offer", name, Offer._fields)


def stake_fault(plugin: Plugin, stake: Any, risk: float, ledger: Ledger) -> str | None:
    if not (isinstance(stake, Real) and 0 <= float(stake) < math.inf):
        shown = f"{float(stake):g}" if isinstance(stake, Real) else repr(stake)
        return f"asked for a stake of {shown}, which is no amount of 0 or more,"
    funds = ledger.funds[0]
    if not plugin.is_built_in and _is_oversized(stake, risk, funds):
        asked = f"asked to risk {float(stake) * risk:,.2f}"
        return f"{asked}, more than the bankroll has ever held ({funds['peak']:,.2f}),"
    return None


def complaint(plugin: Plugin, table: OfferTable, match: int, fault: str, place: str) -> InputError:
    return InputError(f"{plugin.name} {fault} on {table.describe(match)}.{place}")


def last_line(function: Any, call: Callable[..., Any], *given: Any) -> str:
    """Where a function returns when `call` is made again."""
    code = inspect.unwrap(function).__code__
    line = code.co_firstlineno

    def watch(frame: FrameType, event: str, _: object) -> None:
        nonlocal line
        if event == "return" and frame.f_code is code:
            line = frame.f_lineno

    before = sys.getprofile()
    sys.setprofile(watch)
    with suppress(Exception, SystemExit):  # a class need not do the same twice
        call(*given)
    sys.setprofile(before)
    linecache.checkcache(code.co_filename)
    return (
        f"\n  {code.co_filename}, line {line}: {linecache.getline(code.co_filename, line).strip()}"
    )
