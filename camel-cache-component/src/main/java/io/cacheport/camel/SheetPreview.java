package io.cacheport.camel;

import java.util.List;

/**
 * What putting a sheet in force would do.
 *
 * @param changes a sentence for each difference, and for each loss that the sheet asks for. It is empty if the sheet is in force
 */
public record SheetPreview(List<String> changes) {}
