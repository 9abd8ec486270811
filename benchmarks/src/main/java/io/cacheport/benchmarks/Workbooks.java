package io.cacheport.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Map;
import org.dhatim.fastexcel.Workbook;
import org.dhatim.fastexcel.Worksheet;

/** Makes the workbook of a message of {@link Work}, and the same table in CSV. */
record Workbooks(String json) {
    byte[] csv() {
        return Forms.csv(json).getBytes(UTF_8);
    }

    byte[] xlsx() throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try (Workbook workbook = new Workbook(out, "benchmarks", "1.0")) {
            Worksheet tab = workbook.newWorksheet("Prices");
            int row = 1;
            for (Map<String, Object> entry : Forms.maps(json)) {
                int column = 0;
                for (Map.Entry<String, Object> cell : entry.entrySet()) {
                    if (row == 1) {
                        tab.value(0, column, cell.getKey());
                    }
                    if (cell.getValue() instanceof Number number) {
                        tab.value(row, column++, number);
                    } else {
                        tab.value(row, column++, cell.getValue().toString());
                    }
                }
                row++;
            }
        }
        return out.toByteArray();
    }
}
