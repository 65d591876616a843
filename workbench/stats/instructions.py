"""Machine instructions that the compiler does not find by itself."""

from typing import Any

from workbench.stats.jit import instruction


@instruction
def add_four(types: Any) -> Any:
    """add_four(target, at, source, start) adds source[start : start + 4] to target[at : at + 4], as one vector."""

    def define(typing: Any, target: Any, at: Any, source: Any, start: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
            from llvmlite import ir

            def place(array: int) -> Any:
                data = context.make_array(signature.args[array])(context, builder, values[array]).data
                vector = ir.VectorType(ir.DoubleType(), 4).as_pointer()
                return builder.bitcast(builder.gep(data, [values[array + 1]]), vector)

            into = place(0)
            builder.store(builder.fadd(builder.load(into, align=8), builder.load(place(2), align=8)), into, align=8)

        return types.void(target, types.int64, source, types.int64), generate

    return define


@instruction
def lowest_bit(types: Any) -> Any:
    """The position of the lowest bit that is set."""

    def define(typing: Any, bits: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return builder.cttz(values[0], context.get_constant(types.boolean, True))

        return types.int64(types.uint64), generate

    return define


@instruction
def fetch(types: Any) -> Any:
    """fetch(array, at) starts to bring that cell into the cache, and does not wait for it."""

    def define(typing: Any, array: Any, at: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
            from llvmlite import ir

            data = context.make_array(signature.args[0])(context, builder, values[0]).data
            pointer, whole = ir.IntType(8).as_pointer(), ir.IntType(32)
            kind = ir.FunctionType(ir.VoidType(), [pointer, whole, whole, whole])
            place = builder.bitcast(builder.gep(data, [values[1]]), pointer)
            for_reading, into_every_cache, as_data = map(whole, (0, 3, 1))
            prefetch = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
            builder.call(prefetch, [place, for_reading, into_every_cache, as_data])

        return types.void(array, types.int64), generate

    return define
