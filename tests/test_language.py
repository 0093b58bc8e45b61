"""The message catalogue is whole, and the library speaks it."""

import ast
import gettext
import pickle
from pathlib import Path

import pytest
from babel.messages.pofile import read_po

import causal
from causal import dml_irm, dml_iv, dml_plr, montecarlo, set_language, simulate
from causal.language import PLACEHOLDER, InputError, translate
from tests.helpers import simulate_linear

PACKAGE = Path(causal.__file__).parent


def get_placeholders(text):
    return {name for name in PLACEHOLDER.findall(text) if not name.startswith(("'", '"'))}  # not a literal dict


def extract_messages():
    """Return the catalogue key of every t-string in the package."""
    trees = (ast.parse(path.read_text("utf-8")) for path in PACKAGE.rglob("*.py"))
    templates = [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.TemplateStr)]
    return {
        "".join(part.value if isinstance(part, ast.Constant) else "{" + part.str + "}" for part in template.values)
        for template in templates
    }


@pytest.fixture(scope="module")
def translations():
    with (PACKAGE / "locale/es/LC_MESSAGES/causal.po").open("rb") as file:
        return {message.id: message.string for message in read_po(file) if message.id}


def test_catalogue_has_exactly_the_messages_in_the_source(translations):
    assert translations.keys() == extract_messages()


def test_translations_keep_their_placeholders(translations):
    for english, spanish in translations.items():
        assert spanish and get_placeholders(spanish) == get_placeholders(english), english


def test_catalogue_is_compiled(translations):
    compiled = gettext.translation("causal", PACKAGE / "locale", ["es"])
    assert {key: compiled.gettext(key) for key in translations} == translations, (
        "run: pybabel compile -D causal -d causal/locale"
    )


def test_braces_in_a_value_are_not_placeholders():
    name, other = "{other}", "secret"
    assert translate(t"{name} {other!r:>9}") == "{other}  'secret'"


def test_input_error_pickles_with_its_message():
    assert str(pickle.loads(pickle.dumps(InputError(t"bad {1 + 1}")))) == "bad 2"


def test_no_error_warning_or_label_bypasses_the_catalogue():
    for path in set(PACKAGE.rglob("*.py")) - set(PACKAGE.glob("course/**/*.py")) - {PACKAGE / "dml.py"}:
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            name = ast.unparse(node.func) if isinstance(node, ast.Call) else ""
            said = [node.value] if isinstance(node, ast.Yield) else []
            if name.endswith(("Error", "emit_warning", "translate", "require_memory", "label", "set_title", "ax.set")):
                said = [*node.args, *(keyword.value for keyword in node.keywords)]
            literals = [part for part in said if isinstance(part, ast.JoinedStr | ast.Constant)]
            assert not [text for text in map(ast.unparse, literals) if " " in text], path


def test_tables_plots_errors_and_warnings_are_in_spanish_and_names_stay():
    binary = dml_irm(*simulate.roles(simulate.program_world(300)), "lasso", groups=[row // 5 for row in range(300)])
    weak = dml_iv(*simulate.roles(simulate.instrument_world(200, strength=0)), n_rep=1)
    columns, cov_type = list(weak.to_frame()), binary.cov_type
    set_language("es")
    for table in (binary.summary(), binary.to_markdown(), binary.to_latex(), binary.to_typst(), binary._repr_html_()):
        assert all(words in table for words in ("Error estándar", "Pliegues", "60 conglomerados", "truncados"))
    assert "instrumento débil" in weak.summary() and "Valor de robustez" in repr(binary.sensitivity())
    assert "Proporción" in binary.plot("overlap").get_ylabel() and "Efecto sobre" in weak.plot().get_xlabel()
    assert (list(weak.to_frame()), binary.cov_type) == (columns, cov_type)
    with pytest.raises(ValueError, match="longitudes distintas"):
        dml_plr([1, 2], *simulate_linear()[1:])
    with pytest.warns(UserWarning, match="simulaciones") as caught:  # from other processes, too
        montecarlo.coverage(2, 35, learner="ridge", world=simulate.policy_multiplier, n_jobs=2, progress=False)
    assert any("Un pliegue de entrenamiento" in str(item.message) for item in caught)


def test_an_unknown_language_raises():
    with pytest.raises(ValueError, match="'en' or 'es'"):
        set_language("fr")
