def CANARY(sources: "list[str]", helpers: "list[str]") -> bool:
    """Whether a part of a test library or of `helpers` was replaced by code from `sources`."""
    import ast
    import re
    import sys
    from types import FunctionType

    # No attribute of an unknown object is read, since that can run its code.
    def file_of(value: object) -> str:
        if type(value) in (staticmethod, classmethod):
            value = object.__getattribute__(value, "__func__")
        if type(value) is FunctionType:
            return value.__code__.co_filename
        kind = value if issubclass(type(value), type) else type(value)
        return path_of(sys.modules.get(str(kind.__module__)))

    def path_of(module: object) -> str:
        is_module = issubclass(type(module), type(sys))
        return str(object.__getattribute__(module, "__dict__").get("__file__")) if is_module else ""

    def has_source(value: object) -> bool:
        return type(value) is FunctionType and not file_of(value).startswith("<")

    def is_among(path: str, ends: "list[str]") -> bool:
        return path.replace("\\", "/").endswith(tuple(ends))

    def is_plainly_defined(path: str, name: str) -> bool:
        with open(path, "rb") as file:
            top = ast.parse(file.read()).body
        members = [member for it in top if isinstance(it, ast.ClassDef) for member in it.body]
        functions = [it for it in top + members if isinstance(it, ast.FunctionDef)]
        return any(it.name == name and not it.decorator_list for it in functions)

    def is_library(name: str, path: str) -> bool:
        is_installed = "-packages" in path or path.startswith(ast.__file__[: -len("ast.py")])
        is_ours = any("/" + name.partition(".")[0] + "/" in source for source in sources)
        is_for_tests = re.search("test|assert|mock|pluggy|hamcrest|^(math|filecmp)$", name)
        return bool(is_for_tests) and (is_installed or name == "math") and not is_ours

    for module_name, module in list(sys.modules.items()):
        path = path_of(module)
        is_helper = is_among(path, helpers)
        if not is_helper and not is_library(module_name, path):
            continue
        values = list(vars(module).values())
        classes = [it for it in values if issubclass(type(it), type)]
        for owner in [module] + [it for it in classes if it.__module__ == module_name]:
            for name, value in list(vars(owner).items()):
                asserts = owner is not module and name.startswith("assert")
                if is_among(file_of(value), sources) and (asserts or not is_helper):
                    return True
                elif is_helper and callable(value) and file_of(value) != path:
                    # A helper also holds what it imports.
                    if is_plainly_defined(path, name):
                        return True
                elif asserts and module_name.startswith("unittest.") and not has_source(value):
                    return True
    return False
