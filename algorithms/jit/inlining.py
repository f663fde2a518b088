"""A Numba pipeline for kernels that are only ever inlined into a loop. It needs Numba, so import it late.

Left alone, Numba optimises each kernel and makes machine code for it, and then again for each of its callers. That
doubles the time to compile. It also shapes a loop over the actions before their number is known, and so slows it. Here
a kernel stays as it is until it lands in the whole program.
"""

from types import SimpleNamespace
from typing import Any

import numba
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class Unoptimised(JITCodeLibrary):  # type: ignore[misc]
    @property
    def codegen(self) -> Any:
        """There is no machine code to attach an environment to."""
        return SimpleNamespace(set_env=lambda name, environment: None, target_data=self._codegen.target_data)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class InlineOnly(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        self.state.library = Unoptimised(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


# This reaches into Numba, so a version that has not been tried gets the usual pipeline.
PIPELINE = InlineOnly if (0, 62) <= numba.version_info.short <= (0, 68) else Compiler
