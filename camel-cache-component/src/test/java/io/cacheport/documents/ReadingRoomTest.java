package io.cacheport.documents;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheport.store.StoreException;
import org.junit.jupiter.api.Test;

class ReadingRoomTest {
    private static final long HALF_THE_HEAP = Runtime.getRuntime().maxMemory() / 2;

    @Test
    void readsThatWouldFillTheHeapTogetherFailButOneAfterTheOtherDoNot() {
        ReadingRoom first = ReadingRoom.of(HALF_THE_HEAP);
        try (first) {
            assertThatThrownBy(() -> ReadingRoom.of(HALF_THE_HEAP)).isInstanceOf(StoreException.class);
            assertThatCode(() -> ReadingRoom.of(1000).close()).doesNotThrowAnyException();
        }
        assertThatCode(() -> ReadingRoom.of(HALF_THE_HEAP).close()).doesNotThrowAnyException();
    }
}
