"""Turns the types, bounds and generics in rustdoc's JSON back into Rust."""

from typing import Any

Json = dict[str, Any]

PRELUDE = {
    *("AsRef", "Box", "Clone", "Copy", "Default", "DoubleEndedIterator", "Eq", "ExactSizeIterator"),
    *("Fn", "FnMut", "From", "Into", "IntoIterator", "Iterator", "Option", "Ord", "PartialEq"),
    *("PartialOrd", "Result", "Send", "Sized", "String", "Sync", "Unpin", "Vec"),
}


def variant_of(enum: Json | str) -> tuple[str, Any]:
    """The tag and contents of one of rustdoc's enums."""
    if isinstance(enum, str):
        return enum, None
    [(tag, contents)] = enum.items()
    return tag, contents


def angle_brackets(parts: list[str]) -> str:
    return f"<{', '.join(parts)}>" if parts else ""


def tuple_of(parts: list[str]) -> str:
    return f"({parts[0]},)" if len(parts) == 1 else f"({', '.join(parts)})"


class Syntax:
    """Writes Rust for one file, and collects the imports that it needs."""

    def __init__(self, crate: Json, public_paths: dict[int, list[str]]) -> None:
        self.crate = crate
        self.public_paths = public_paths
        self.imports: set[tuple[str, str]] = set()
        self.self_type = "Self"

    def name(self, item_id: int) -> str:
        if item_id in self.public_paths:
            module, name = self.public_paths[item_id][0].rsplit("::", 1)
        else:
            crate, *modules, name = self.crate["paths"][str(item_id)]["path"]
            # rustdoc gives the private module that defines an item, not the one that exports it.
            module = f"std::{modules[0]}" if crate in ("core", "alloc", "std") else crate
            if name == "Error":
                return f"{module}::{name}"
            if name in PRELUDE:
                return str(name)
        self.imports.add((module, name))
        return str(name)

    def path(self, path: Json, more_arguments: list[str] | None = None) -> str:
        name = self.name(path["id"])
        tag, contents = variant_of(path["args"] or "none")
        if tag == "parenthesized":
            inputs = ", ".join(map(self.type, contents["inputs"]))
            return f"{name}({inputs}){self.returns(contents['output'])}"
        arguments = []
        if tag == "angle_bracketed":
            for argument in contents["args"]:
                arguments.append(argument.get("lifetime") or self.type(argument["type"]))
            for constraint in contents["constraints"]:
                value = self.type(constraint["binding"]["equality"]["type"])
                arguments.append(f"{constraint['name']} = {value}")
        return name + angle_brackets(arguments + (more_arguments or []))

    def type(self, node: Json) -> str:
        match variant_of(node):
            case "resolved_path", path:
                return self.path(path)
            case "generic", "Self":
                return self.self_type
            case "generic" | "primitive", name:
                return str(name)
            case "tuple", members:
                return tuple_of([self.type(member) for member in members])
            case "slice", element:
                return f"[{self.type(element)}]"
            case "array", array:
                return f"[{self.type(array['type'])}; {array['len']}]"
            case "borrowed_ref", reference:
                lifetime = f"{reference['lifetime']} " if reference["lifetime"] else ""
                mutable = "mut " if reference["is_mutable"] else ""
                return f"&{lifetime}{mutable}{self.type(reference['type'])}"
            case "impl_trait", bounds:
                text = self.bounds(bounds)
                return f"impl {text}"
        raise NotImplementedError(f"this kind of type: {node}")

    def returns(self, output: Json | None) -> str:
        return f" -> {self.type(output)}" if output else ""

    def bounds(self, bounds: list[Json]) -> str:
        return " + ".join(map(self.bound, bounds))

    def bound(self, bound: Json) -> str:
        match variant_of(bound):
            case "trait_bound", trait:
                return ("?" if trait["modifier"] == "maybe" else "") + self.path(trait["trait"])
            case "use", []:
                return "use<>"
        raise NotImplementedError(f"this kind of bound: {bound}")

    def generics(self, generics: Json) -> list[str]:
        """The declared parameters, with their bounds."""
        if generics["where_predicates"]:
            raise NotImplementedError(f"a where clause: {generics}")
        parameters = []
        for parameter in generics["params"]:
            kind, contents = variant_of(parameter["kind"])
            if kind == "lifetime":
                parameters.append(parameter["name"])
            elif not contents["is_synthetic"]:
                parameters.append(f"{parameter['name']}: {self.bounds(contents['bounds'])}")
        return parameters
