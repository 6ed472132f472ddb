"""Writes random coroutine programs, each decided by its seed, as one translation unit."""

import random

AWAITERS = [
    "std::suspend_never{}", "Park{}", "Park{}", "ParkUnlessReady{}", "ParkOrDecline{}",
    "ParkAndTransfer{}", "SuspendIf(false)", "SuspendIf(opaque(false))", "ReadyIf(opaque(true))",
    "TransferToSelf{}", "ResumeInlineAndCatch{}",
]
THROWING_AWAITERS = [
    "ParkOrThrow{}", "ThrowInSuspend<void>{}", "ThrowInSuspend<bool>{}",
    "ThrowInSuspend<Handle>{}", "ThrowInResume{}",
]
STYLES = ["lazy", "lazy", "lazy", "generator", "eager", "detached", "rethrowing"]
ATTRIBUTES = ["", "", "static ", "inline ", "[[gnu::noinline]] "]


class Program:
    """A coroutine calls only those written before it, so every program ends."""

    def __init__(self, seed):
        self.seed = seed
        self.random = random.Random(seed)
        self.written = []
        self.style = None

    def source(self):
        styles = self.random.choices(STYLES, k=self.random.randint(1, 4)) + ["lazy"]
        lines = [f"namespace p{self.seed} {{"]
        for index, self.style in enumerate(styles):
            is_root = index == len(styles) - 1
            name = "root" if is_root else f"c{index}"
            body = self.block(0)
            if is_root:
                body += [line for callee in self.written for line in self.use(*callee)]
            returns = "lazy" if self.style == "generator" else self.style
            lines += [f"{self.random.choice(ATTRIBUTES)}Coroutine<{returns}> {name}() {{",
                      *indent(body + ["co_return;"]), "}"]
            self.written.append((name, self.style))
        return lines + ["}"]

    def block(self, depth):
        count = self.random.randint(0 if depth else 1, 3 if depth else 5)
        return [line for _ in range(count) for line in self.statement(depth)]

    def statement(self, depth):
        choices = [self.simple_await] * 4 + [self.expression, self.side_effect, self.leave]
        if self.written:
            choices += [self.call] * 3
        if self.style == "generator":
            choices += [lambda: ["co_yield 1;"]] * 4
        if depth < 2:
            choices += [lambda: self.compound(depth + 1)] * 4
        return self.random.choice(choices)()

    def simple_await(self):
        return [f"co_await {self.random.choice(AWAITERS)};"]

    def throwing_await(self):
        return f"co_await {self.random.choice(THROWING_AWAITERS)};"

    def expression(self):
        first, second, third = ("co_await " + self.random.choice(
            ["ParkUnlessReady{}", "ParkOrDecline{}"]) for _ in range(3))
        return [self.random.choice([f"mix({first} && {second});",
                                    f"mix({first} ? {second} : {third});",
                                    f"mix(Local{{3}}.value + {first});"])]

    def side_effect(self):
        return [self.random.choice(["mix(roll(100));", 'std::printf("%u\\n", checksum);'])]

    def leave(self):
        ways = ["co_return;", "throw Failure{};", self.throwing_await()]
        if self.style == "detached":
            ways += ["co_await DestroyInline{};"] * 3
        return [f"if (!roll(4)) {self.random.choice(ways)}"]

    def compound(self, depth):
        body = indent(self.block(depth))
        kind = self.random.choice(["for", "if", "try", "local"])
        if kind == "for":
            return [f"for (unsigned i = 0; i < {self.random.choice(['2', 'roll(4)'])}; ++i) {{",
                    *body, "}"]
        if kind == "if":
            return ["if (roll(2)) {", *body, "} else {", *indent(self.block(depth)), "}"]
        if kind == "try":
            return ["try {", *body, "  " + self.throwing_await(), "} catch (...) { mix(5); }"]
        return ["{", f"  Local local{{{self.random.randint(1, 99)}}};", *body, "}"]

    def call(self):
        return self.use(*self.random.choice(self.written))

    def use(self, name, style):
        if style == "detached":
            return [self.random.choice([f"nested({name});", f"co_await CallInSuspend({name});"])]
        if style == "lazy" and self.random.random() < 0.6:
            return [f"co_await {name}();"]
        step = "try { nested([&] { child.step(); }); } catch (...) { mix(9); }"
        body = [f"auto child = nested({name});"]
        for _ in range(self.random.randint(0, 4)):
            body += self.random.choice([[step], [step], self.simple_await()])
        if style in ("lazy", "eager") and self.random.random() < 0.6:
            body.append("co_await child;")
        return ["{", *indent(body), "}"]


def indent(lines):
    return ["  " + line for line in lines]


def translation_unit(seeds):
    lines = ['#include "world.h"']
    for seed in seeds:
        lines += Program(seed).source()
    lines += ["int main() {", *(f"  run_program({seed}, p{seed}::root);" for seed in seeds),
              "  ledger::print();", "}", ""]
    return "\n".join(lines)
