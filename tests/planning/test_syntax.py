import ast

from learnorder.planning.syntax import imports, source_digest

NESTED = """
import top
class Holder:
    async def method(self):
        async with self:
            import in_with
try:
    import tried
except ImportError:
    import handled
else:
    import succeeded
finally:
    import last
match top:
    case 1:
        import matched
while top:
    if top:
        pass
    elif not top:
        import branched
"""


def test_an_import_is_found_in_every_kind_of_block():
    tree = ast.parse(NESTED)
    everywhere = [node.names[0].name for node in ast.walk(tree) if isinstance(node, ast.Import)]
    assert len(everywhere) == 8
    assert sorted(imports(tree, "")) == sorted(everywhere)


def test_a_call_on_a_users_tensor_named_log_is_no_logging():
    source = "def loss(log):\n    log.clamp_(min=-9)\n    log.debug('clamped')\n    return log"
    assert source_digest(source.replace("-9", "-5")) != source_digest(source)
    assert source_digest(source.replace("clamped", "done")) == source_digest(source)
