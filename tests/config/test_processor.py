import pytest

from config.embedded.programs import require_able_processor
from config.errors import SetupError
from memory import sql


def test_a_processor_without_avx2_is_refused_in_plain_words(tmp_path):
    cpuinfo = tmp_path / "cpuinfo"
    cpuinfo.write_text("model name\t: QEMU Virtual CPU\nflags\t\t: fpu sse2 avx\n")

    with pytest.raises(SetupError, match="AVX2"):
        require_able_processor(cpuinfo)


def test_the_packaged_pgvector_computes_on_this_processor(db):
    vector = sql.vector_literal([0.5] * 384)

    assert sql.rows("SELECT %s::halfvec <#> %s::halfvec", [vector, vector]) == [(-96.0,)]
