"""Collects each adapted symbol's Pitman-Yor parameters from its rules."""

from dataclasses import replace

from gramlet.dsl.diagnostics import Fault, Report, Span
from gramlet.dsl.passes.values import Scope
from gramlet.dsl.syntax import nodes
from gramlet.dsl.syntax.printer import show_number
from gramlet.runtime.ir.grammar import Beta, Gamma, PitmanYor

_PRIORS = {"discount": "beta(a, b)", "concentration": "gamma(shape, scale)"}
_USUAL_NAMES = {"a": "discount", "d": "discount", "b": "concentration", "alpha": "concentration"}


def collect_adaptors(
    rules: list[tuple[str, nodes.Rule, Scope]], report: Report
) -> dict[str, PitmanYor]:
    adaptors = {parent: PitmanYor() for parent, rule, _ in rules if rule.adapted}
    stated: dict[tuple[str, str], Span] = {}
    for parent, rule, scope in rules:
        for setting in rule.settings:
            with report:
                if parent not in adaptors:
                    message = f"`{parent}` has adaptor parameters but is not adapted"
                    raise Fault(rule.parent.span, message, f"write `@{rule.parent.text}`")
                name, value = setting.name.text, parameter_value(setting, scope, report)
                if (parent, name) in stated and getattr(adaptors[parent], name) != value:
                    help = f"it is also set on line {stated[parent, name].line}; keep one"
                    raise Fault(setting.span, f"conflicting {name} for `{parent}`", help)
                stated[parent, name] = setting.span
                adaptors[parent] = replace(adaptors[parent], **{name: value})  # type: ignore[arg-type]
    return adaptors


def parameter_value(setting: nodes.Setting, scope: Scope, report: Report) -> float | Beta | Gamma:
    name = setting.name.text
    if name not in _PRIORS:
        usual = _USUAL_NAMES.get(name)
        guess = f"did you mean `{usual}`?" if usual else report.did_you_mean(name, _PRIORS)
        help = guess or "an adaptor has a `discount` and a `concentration`"
        raise Fault(setting.name.span, f"unknown adaptor parameter `{name}`", help)
    numbers = [float(scope.number(value)) for value in setting.values]
    if setting.prior:
        return _prior(setting, setting.prior.text, numbers)
    (number,) = numbers
    message = f"the {name} {show_number(number)} is out of range"
    if name == "discount" and not 0 <= number < 1:
        help = "a discount is at least 0 and less than 1; to leave a symbol unadapted, drop its `@`"
        raise Fault(setting.values[0].span, message, help)
    if name == "concentration" and not 1e-100 <= number <= 1e100:
        raise Fault(setting.values[0].span, message, "a concentration is positive, up to 1e100")
    return number


def _prior(setting: nodes.Setting, family: str, numbers: list[float]) -> Beta | Gamma:
    name = setting.name.text
    form = _PRIORS[name]
    if not form.startswith(f"{family}(") or len(numbers) != 2:
        raise Fault(setting.span, f"this is no prior for a {name}", f"write `{name} ~ {form}`")
    for node, number in zip(setting.values, numbers, strict=True):
        if not 1e-100 <= number <= 1e100:
            message = f"the prior's parameter {show_number(number)} is out of range"
            raise Fault(node.span, message, f"both numbers of {form} are positive, up to 1e100")
    return Beta(*numbers) if family == "beta" else Gamma(*numbers)
