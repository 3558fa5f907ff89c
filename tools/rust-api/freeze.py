"""Writes Rust that compiles only while a crate keeps the public API that it has now.

Usage: freeze.py RUSTDOC_JSON FOLDER. tests/data/frozen/README.md has the whole command.
"""

import json
import re
import sys
import textwrap
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from rust_syntax import Json, Syntax, angle_brackets, tuple_of, variant_of

UNSTABLE_TRAITS = {"Freeze", "StructuralPartialEq", "TrivialClone", "UnsafeUnpin"}


class ModuleWriter:
    """Writes one function for each item of a public module. None of them is ever called."""

    def __init__(self, crate: Json, public_paths: dict[int, list[str]]) -> None:
        self.index = crate["index"]
        self.public_paths = public_paths
        self.syntax = Syntax(crate, public_paths)

    def items(self, ids: list[int]) -> list[Json]:
        return [self.index[str(item_id)] for item_id in ids]

    def source(self, module: str) -> str:
        exports = sorted(
            (path, item_id)
            for item_id, paths in self.public_paths.items()
            for path in paths
            if path.startswith(f"{module}::")
        )
        body = [line for path, item_id in exports for line in self.export(path, item_id)]
        imports = []
        for source, group in groupby(sorted(self.syntax.imports), key=lambda pair: pair[0]):
            names = [name for _, name in group]
            listed = names[0] if len(names) == 1 else f"{{{', '.join(names)}}}"
            imports.append(f"use {source}::{listed};")
        header = f"//! Uses all of `{module}`. Written by tools/rust-api/freeze.py."
        lines = [header, "", *imports, "", "use super::any;", *body]
        return "".join(f"{wrap(line)}\n" for line in lines)

    def export(self, path: str, item_id: int) -> Iterator[str]:
        [item] = self.items([item_id])
        kind, contents = variant_of(item["inner"])
        name = self.syntax.name(item_id)
        generics = angle_brackets(self.syntax.generics(contents["generics"]))
        self.syntax.self_type = name + generics
        if path != self.public_paths[item_id][0]:
            checks = [f"let _: {path} = any::<{name}>();"]
        elif kind == "struct":
            checks = [*self.struct(item), *self.impls(contents["impls"])]
        elif kind == "enum":
            checks = [*self.enum(item), *self.impls(contents["impls"])]
        elif kind == "trait":
            checks = [*self.trait(item), *self.impls(contents["implementations"])]
        elif kind == "function":
            checks = [*self.function(item, owner=None)]
        else:
            raise NotImplementedError(f"{path} is a {kind}")
        snake_case = re.sub("(?<=.)(?=[A-Z])", "_", name).lower()
        yield ""
        yield f"fn check_{snake_case}{generics}() {{"
        yield from (f"    {check}" for check in checks)
        yield "}"

    def fields(self, ids: list[int]) -> dict[str, str]:
        fields = self.items(ids)
        return {field["name"]: self.syntax.type(field["inner"]["struct_field"]) for field in fields}

    def literal(self, path: str, fields: dict[str, str]) -> str:
        if "0" in fields:
            values = ", ".join(f"any::<{field_type}>()" for field_type in fields.values())
            return f"let _ = {path}({values});"
        values = ", ".join(f"{name}: any::<{field_type}>()" for name, field_type in fields.items())
        return f"let _ = {path} {{ {values} }};"

    def struct(self, item: Json) -> Iterator[str]:
        fields, is_open = self.public_fields(item["inner"]["struct"]["kind"])
        if is_open or "non_exhaustive" in item["attrs"]:
            for name, field_type in fields.items():
                yield f"let _: {field_type} = any::<{self.syntax.self_type}>().{name};"
        else:
            yield self.literal(item["name"], fields)

    def public_fields(self, kind: Json) -> tuple[dict[str, str], bool]:
        """Each public field's type, and whether there are private fields too."""
        tag, contents = variant_of(kind)
        if tag == "tuple":
            return self.fields([field for field in contents if field is not None]), None in contents
        return self.fields(contents["fields"]), contents["has_stripped_fields"]

    def enum(self, item: Json) -> Iterator[str]:
        variants = self.items(item["inner"]["enum"]["variants"])
        kinds = [variant["inner"]["variant"]["kind"] for variant in variants]
        paths = [f"{item['name']}::{variant['name']}" for variant in variants]
        can_be_cast = all(kind == "plain" for kind in kinds)
        for number, (variant, kind, path) in enumerate(zip(variants, kinds, paths, strict=True)):
            if can_be_cast:
                yield f"const _: () = assert!({path} as isize == {number});"
            elif kind == "plain":
                yield f"let _: {item['name']} = {path};"
            elif "non_exhaustive" in variant["attrs"]:
                fields, _ = self.public_fields(kind)
                yield f"if let {path} {{ {', '.join([*fields, '..'])} }} = any() {{"
                yield f"    let _: {tuple_of([*fields.values()])} = {tuple_of([*fields])};"
                yield "}"
            else:
                fields, _ = self.public_fields(kind)
                yield self.literal(path, fields)
        if "non_exhaustive" not in item["attrs"]:
            patterns = " | ".join(f"{path} {{ .. }}" for path in paths)
            yield f"match any() {{ {patterns} => {{}} }}"

    def trait(self, item: Json) -> Iterator[str]:
        trait = item["inner"]["trait"]
        methods = self.items(trait["items"])
        required = [method for method in methods if not method["inner"]["function"]["has_body"]]
        implementers = {"RequiredMethods": required}
        if required != methods:
            implementers["AllMethods"] = methods
        self.syntax.self_type = "Self"
        for implementer, its_methods in implementers.items():
            # It is not Send, Sync, Clone or 'static, so a new supertrait breaks it.
            yield f"struct {implementer}<'a>(&'a *const ());"
            yield f"impl {item['name']} for {implementer}<'_> {{"
            for method in its_methods:
                yield f"    {self.signature(method, receiver='self')} {{ any() }}"
            yield "}"
        if trait["is_dyn_compatible"]:
            yield f"let _: &dyn {item['name']};"

    def impls(self, ids: list[int]) -> Iterator[str]:
        impls = [item["inner"]["impl"] for item in self.items(ids)]
        own_type = self.syntax.self_type
        traits: dict[tuple[str, bool], list[str]] = {}
        for impl in impls:
            if impl["trait"] is None:
                for method in self.items(impl["items"]):
                    yield from self.function(method, owner=own_type.partition("<")[0])
                continue
            is_unstable = impl["trait"]["path"].rpartition("::")[2] in UNSTABLE_TRAITS
            if impl["blanket_impl"] or impl["is_negative"] or is_unstable:
                continue
            implementer = self.syntax.type(impl["for"])
            bound = self.trait_bound(impl)
            generics = self.syntax.generics(impl["generics"])
            if any(not parameter.startswith("'") for parameter in generics):
                check = f"implements!({implementer}: {bound});"
                yield f"fn generic_impl{angle_brackets(generics)}() {{ {check} }}"
                continue
            if generics and generics[0] not in implementer:
                [lifetime] = generics
                bound = "for<'a> " + bound.replace(lifetime, "'a")
            traits.setdefault((implementer, impl["is_synthetic"]), []).append(bound)
        for (implementer, _), bounds in sorted(traits.items()):
            yield f"implements!({implementer}: {' + '.join(bounds)});"

    def trait_bound(self, impl: Json) -> str:
        associated_types = [
            f"{member['name']} = {self.syntax.type(member['inner']['assoc_type']['type'])}"
            for member in self.items(impl["items"])
            if "assoc_type" in member["inner"]
        ]
        return self.syntax.path(impl["trait"], associated_types)

    def signature(self, item: Json, receiver: str) -> str:
        function = item["inner"]["function"]
        qualifiers = [word for word in ("const", "async") if function["header"][f"is_{word}"]]
        generics = angle_brackets(self.syntax.generics(function["generics"]))
        parameters = ", ".join(
            f"{receiver if name == 'self' else name}: {self.syntax.type(parameter_type)}"
            for name, parameter_type in function["sig"]["inputs"]
        )
        returns = self.syntax.returns(function["sig"]["output"])
        # Callers can see which auto traits the hidden type has.
        returns = returns.replace("-> impl", "-> impl Send + Sync +")
        return " ".join([*qualifiers, f"fn {item['name']}{generics}({parameters}){returns}"])

    def function(self, item: Json, owner: str | None) -> Iterator[str]:
        function = item["inner"]["function"]
        header = function["header"]
        inputs = function["sig"]["inputs"]
        names = [name for name, _ in inputs]
        is_method = names[:1] == ["self"]
        path = f"{owner}::{item['name']}" if owner else item["name"]
        returns_impl = "impl_trait" in (function["sig"]["output"] or {})
        has_pointer = not (function["generics"]["params"] or returns_impl or header["is_async"])
        if has_pointer:
            yield f"let _: {self.pointer_type(function)} = {path};"
        if header["is_const"] or not has_pointer:
            call = f"this.{item['name']}" if is_method else path if owner else f"self::{path}"
            arguments = ", ".join(names[1:] if is_method else names)
            awaited = ".await" if header["is_async"] else ""
            yield f"{self.signature(item, receiver='this')} {{ {call}({arguments}){awaited} }}"
        elif is_method:
            arguments = ", ".join("any()" for _ in names[1:])
            yield f"let _ = any::<{owner}>().{item['name']}({arguments});"

    def pointer_type(self, function: Json) -> str:
        inputs = [self.syntax.type(input_type) for _, input_type in function["sig"]["inputs"]]
        returns = self.syntax.returns(function["sig"]["output"])
        lifetimes = re.findall("&|<'", "".join(inputs))
        elided = re.compile("&(?!')")
        if len(lifetimes) < 2 or not elided.search(returns):
            return f"fn({', '.join(inputs)}){returns}"
        # A method's result borrows from `self`. A function pointer has to say so.
        inputs[0] = elided.sub("&'this ", inputs[0])
        returns = elided.sub("&'this ", returns)
        return f"for<'this> fn({', '.join(inputs)}){returns}"


def wrap(line: str) -> str:
    indent = " " * (len(line) - len(line.lstrip()) + 4)
    return textwrap.fill(line, 100, subsequent_indent=indent, break_on_hyphens=False)


def find_public_paths(crate: Json) -> dict[int, list[str]]:
    """Every path to each item of the crate's top-level modules."""
    index = crate["index"]
    root = index[str(crate["root"])]
    paths: dict[int, list[str]] = {}
    for module_id in root["inner"]["module"]["items"]:
        module = index[str(module_id)]
        for item_id in module["inner"]["module"]["items"]:
            item = index[str(item_id)]
            target = item["inner"].get("use", item)
            path = f"{root['name']}::{module['name']}::{target['name']}"
            paths.setdefault(target["id"], []).append(path)
    return {item_id: sorted(its_paths) for item_id, its_paths in paths.items()}


def main(rustdoc_json: str, folder: str) -> None:
    crate = json.loads(Path(rustdoc_json).read_text())
    public_paths = find_public_paths(crate)
    modules = {path.rpartition("::")[0] for paths in public_paths.values() for path in paths}
    Path(folder).mkdir(exist_ok=True)
    for module in modules:
        source = ModuleWriter(crate, public_paths).source(module)
        Path(folder, f"{module.rpartition('::')[2]}.rs").write_text(source)


if __name__ == "__main__":
    main(*sys.argv[1:])
