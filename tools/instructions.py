"""Count a kernel's GPU instructions, with no GPU: `python -m tools.instructions NAME ...`.

Needs NVIDIA's `cuobjdump` and `nvdisasm`, from the CUDA toolkit or from the wheels
`nvidia-cuda-cuobjdump` and `nvidia-cuda-nvdisasm`.
"""

from __future__ import annotations

import argparse
import os
import re
import subprocess
import sysconfig
import tempfile
from pathlib import Path

from gumathpy.conformance import cases
from gumathpy.cuda import compiler
from gumathpy.cuda.elementwise import elementwise
from gumathpy.cuda.launch import Hardware, Launch
from gumathpy.expr import trace
from gumathpy.plan.form import Form
from gumathpy.plan.layout import elementwise_layout
from gumathpy.typetable import TypeSignature

HOPPER = Hardware(architecture=90, multiprocessors=132, shared_memory=232448)


def disassemble(launch: Launch, architecture: int = HOPPER.architecture) -> str:
    """The kernel's resource usage and machine code."""
    wheels = Path(sysconfig.get_path("purelib"), "nvidia", "cu13", "bin")
    environment = {**os.environ, "PATH": f"{wheels}{os.pathsep}{os.environ['PATH']}"}
    with tempfile.NamedTemporaryFile(suffix=".cubin") as file:
        file.write(compiler.cubin(launch.code.source(), architecture))
        file.flush()
        command = ["cuobjdump", "-sass", "-res-usage", file.name]
        text = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    return re.sub(r"\s*/\* 0x\w+ \*/", "", text.stdout)


def contiguous_launch(row: TypeSignature, size: int = 1 << 20) -> Launch:
    types = row.input_types + row.output_types
    forms = [Form("cuda:0", dtype, (size,), (dtype.itemsize,)) for dtype in types]
    layout = elementwise_layout((size,), [form.strides for form in forms])
    return elementwise(trace(row.compute, row.input_types), forms, layout, HOPPER)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", metavar="NAME")
    parser.add_argument("--dtype", nargs="*", default=["float32", "float64", "complex64"])
    parser.add_argument("--show", action="store_true", help="print the machine code too")
    options = parser.parse_args()
    for name in options.names:
        for row in (case.row for case in cases([name])):
            if row.input_types[0].name not in options.dtype or row.on_request:
                continue
            launch = contiguous_launch(row)
            text = disassemble(launch)
            constants = dict(launch.code.settings.constants)
            code = re.findall(r"/\*\w+\*/\s+(.*);", text)
            stores = [i for i, line in enumerate(code) if "STG" in line]
            # The usual path ends with the store of its last item.
            length = stores[constants["unroll"] * len(row.output_types) - 1] + 1
            registers = re.findall(r"REG:(\d+)", text)[0]
            print(
                f"{name}({row}): {length / (constants['unroll'] * constants['lanes']):.1f}",
                f"instructions an element, addressing included; {registers} registers",
            )
            if options.show:
                print(text)


if __name__ == "__main__":
    main()
