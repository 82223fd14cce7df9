import sys

from jinja2 import DictLoader, Environment

from evalcore.report.compiled import CompiledTemplates


def test_kept_templates_follow_every_edit_and_outlive_damage(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    monkeypatch.setattr(sys, "pycache_prefix", None)
    (module := tmp_path / "pages.py").write_text("")

    def page(source: str, escape: bool = False) -> str:
        loader, kept = DictLoader({"page": source}), CompiledTemplates(str(module))
        environment = Environment(loader=loader, bytecode_cache=kept, autoescape=escape)
        return environment.get_template("page").render(x="<")

    assert page("{{ x }}") == "<"  # with no folder to write to
    (folder := tmp_path / "__pycache__").mkdir()
    assert page("{{ x }}") == "<"
    assert page("{{ x }}!") == "<!"
    assert page("{{ x }}!", escape=True) == "<!"  # which shows that the kept code ran
    module.write_text("autoescape = True")
    assert page("{{ x }}!", escape=True) == "&lt;!"
    for file in folder.iterdir():
        file.write_bytes(file.read_bytes()[:20])
    assert page("{{ x }}!", escape=True) == "&lt;!"
