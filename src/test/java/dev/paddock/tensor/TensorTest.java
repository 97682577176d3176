package dev.paddock.tensor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class TensorTest {
    @ParameterizedTest
    @CsvSource({
        "FLOAT16, 2049, 2048",
        "FLOAT16, 2051, 2052",
        "FLOAT16, 65519, 65504",
        "FLOAT16, 65520, Infinity",
        "FLOAT16, 0x1p-25, 0",
        "FLOAT16, 0x1.8p-24, 0x1p-23",
        "FLOAT16, -0x1.ffep-15, -0x1p-14",
        "FLOAT16, NaN, NaN",
        "BFLOAT16, 257, 256",
        "BFLOAT16, 259, 260",
        "BFLOAT16, -Infinity, -Infinity",
        "UINT8, 300, 44",
        "INT8, 200, -56",
        "INT16, 40000, -25536",
        "INT32, -2.9, -2",
        "BOOL, 0.25, 1"
    })
    void storingConvertsAsACastDoes(DType dtype, String stored, String read) {
        Tensor tensor = Tensor.zeros(dtype);
        tensor.setDouble(0, Double.parseDouble(stored));
        assertThat(Double.valueOf(tensor.getDouble(0))).isEqualTo(Double.valueOf(read));
    }

    @Test
    void everyFloat16ButNaNSurvivesWideningAndNarrowing() {
        for (int bits = 0; bits < 1 << 16; bits++) {
            if ((bits & 0x7fff) <= 0x7c00) {
                assertThat(Halves.toFloat16(Halves.fromFloat16((short) bits))).isEqualTo((short) bits);
            }
        }
    }

    @ParameterizedTest
    @EnumSource(
            names = {"COMPLEX64", "COMPLEX128"},
            mode = EnumSource.Mode.EXCLUDE)
    void bytesOfSeveralChunksComeBackTheSame(DType dtype) throws IOException {
        Tensor tensor = Tensor.zeros(dtype, 3, 30_011);
        for (int i = 0; i < tensor.size(); i++) {
            tensor.setLong(i, i % 251 - 120);
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        TensorBytes.write(tensor, bytes);

        assertThat(bytes.size()).isEqualTo(tensor.size() * dtype.bytes());
        assertThat(TensorBytes.read(new ByteArrayInputStream(bytes.toByteArray()), dtype, 3, 30_011)
                        .toDoubleArray())
                .isEqualTo(tensor.toDoubleArray());
    }

    @Test
    void bytesAreLittleEndianAndMustAllBeThere() throws IOException {
        byte[] bytes = {1, 2, 0, (byte) 0x80};
        assertThat(TensorBytes.read(new ByteArrayInputStream(bytes), DType.INT16, 2)
                        .toLongArray())
                .containsExactly(513, -32768);
        assertThatExceptionOfType(EOFException.class)
                .isThrownBy(() -> TensorBytes.read(new ByteArrayInputStream(bytes), DType.INT16, 3));
    }

    @Test
    void aShapeBeyondOneArrayIsRefusedEvenIfItsCountWraps() {
        assertThatExceptionOfType(PaddockException.class)
                .isThrownBy(() -> Tensor.zeros(DType.FLOAT32, 1 << 16, 1 << 16, 1 << 16, 1 << 16))
                .matches(refusal -> refusal.code() == ErrorCode.TOO_LARGE);
    }
}
