"""The one place where functions are handed to Numba."""

import contextlib
import gc
import hashlib
import logging
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
from llvmlite import ir
from numba.core import codegen, compiler, compiler_machinery, event, lowering, typed_passes, types
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])


class _Lowering(lowering.Lower):
    def pre_lower(self) -> None:
        super().pre_lower()
        self.function.attributes.add("optsize")


class _Library(codegen.JITCodeLibrary):
    """The code of an entry, with that of all the kernels below it."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if not function.is_declaration:  # Numba would set up its passes for those too
                passes, builder = self._codegen._function_pass_manager()
                passes.run(function, builder)

    def add_linking_library(self, library: Any) -> None:
        below = library._linking_libraries if isinstance(library, _Part) else []
        for added in [library, *below]:  # the linker needs each one after all its callers
            if added in self._linking_libraries:
                self._linking_libraries.remove(added)
            super().add_linking_library(added)


class _Part(_Library):
    """The code of a kernel that Python never calls. Numba would link each with its callees,
    optimise it and make machine code of it, and then do so again for each caller."""

    def finalize(self) -> None:
        self._finalized = True


@compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)
class _CompactLowering(typed_passes.NativeLowering):
    """Our loops run a few times each, so unrolling them only costs: ask LLVM for compact code."""

    _name = "gramlet_lowering"
    lowering_class = _Lowering

    def run_pass(self, state: Any) -> bool:
        state.flags.no_compile = is_part = state.flags.no_cpython_wrapper
        kind = _Part if is_part else _Library
        state.library = library = kind(state.targetctx.codegen(), state.func_id.func_qualname)
        library.enable_object_caching()
        super().run_pass(state)
        if is_part:  # Numba files code under a built-in function; any that is its own will do
            state.cr = state.cr._replace(cfunc=library.__sizeof__)
            state.targetctx.insert_user_function(state.cr.cfunc, state.cr.fndesc, [library])
        return True


class _Compiler(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.passes = [
            (_CompactLowering if step is typed_passes.NativeLowering else step, description)
            for step, description in pipeline.passes
        ]
        pipeline.finalize()
        return [pipeline]


# Kernels allocate nothing, so they need no reference counts; and they divide as NumPy does.
_OPTIONS: dict[str, Any] = {
    "_nrt": False,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "pipeline_class": _Compiler,
}


def kernel(function: Function) -> Function:
    """Compile a function that only other kernels call. Unless told, Numba would inline it or not
    as its first caller is."""
    return _widening(numba.njit(no_cpython_wrapper=True, forceinline=False, **_OPTIONS)(function))


def inline(function: Function) -> Function:
    """Compile a kernel into its callers: for the path of a sweep, as a call copies every buffer's
    address and length."""
    return _widening(numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function))


def entry(function: Function) -> Function:
    """Compile a kernel that Python calls. It releases the GIL, and is kept on disk."""
    # Numba's cache misses edits to a callee in another file, so name it after all the sources.
    function.__qualname__ += "_" + _digest_of_kernels(Path(function.__code__.co_filename).parent)
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    with contextlib.suppress(RuntimeError):  # no folder is writable: compile on every start
        compiled.enable_caching()
    return _widening(compiled)


@intrinsic
def rarely(_context: Any, condition: Any) -> Any:
    """`condition`, with the hint that it is false, so that what it guards is not computed ahead."""

    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        flag = arguments[0].type
        expect = builder.module.declare_intrinsic(
            "llvm.expect", [flag], ir.FunctionType(flag, [flag] * 2)
        )
        return builder.call(expect, [arguments[0], flag(0)])

    return types.boolean(condition), emit


def _widening(compiled: Any) -> Any:
    """Numba would compile a callee anew for each constant, and each width, of an integer."""
    template = compiled.get_call_template

    def widened(kind: types.Type) -> types.Type:
        return (
            types.int64
            if isinstance(kind, types.Integer) and kind.signed
            else types.unliteral(kind)
        )

    compiled.get_call_template = lambda kinds, named: template(tuple(map(widened, kinds)), named)
    return compiled


@cache
def _digest_of_kernels(folder: Path) -> str:
    """Of the engine's sources, and of those beside the kernel that asks."""
    digest = hashlib.sha256(b"checked" if numba.config.BOUNDSCHECK else b"")
    for path in sorted({*Path(__file__).parent.parent.rglob("*.py"), *folder.glob("*.py")}):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:12]


class _ExplainTheWait(event.Listener):
    explained = False

    def on_start(self, started: event.Event) -> None:
        if not self.explained and started.data["dispatcher"].__module__.startswith("gramlet"):
            self.explained = True
            logging.getLogger("gramlet").warning(
                "Compiling Gramlet's kernels for this machine. This happens once, and takes "
                "some fifteen seconds."
            )

    def on_end(self, ended: event.Event) -> None:
        pass


class _PauseCollection(event.Listener):
    """The compiler makes millions of objects that live on, and searching them for garbage takes
    an eighth of its time."""

    depth, was_on = 0, False

    def on_start(self, started: event.Event) -> None:
        if self.depth == 0:
            self.was_on = gc.isenabled()
            gc.disable()
        self.depth += 1

    def on_end(self, ended: event.Event) -> None:
        self.depth -= 1
        if self.depth == 0 and self.was_on:
            gc.enable()


event.register("numba:compile", _ExplainTheWait())
event.register("numba:compile", _PauseCollection())
