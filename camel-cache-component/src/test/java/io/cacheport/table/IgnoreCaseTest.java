package io.cacheport.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Matching;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import io.cacheport.sheet.SimpleFolding;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IgnoreCaseTest {
    private static SheetBuilder words() {
        return Sheet.named("words").key("word", FieldType.STRING).ignoreCase();
    }

    @ParameterizedTest
    @CsvSource({
        "Zebra@[,      zEBRA@[,       true,  true",
        "a@,           a`,            false, false",
        "Straße,       STRASSE,       true,  false",
        "STRAẞE,       strasse,       true,  false",
        "σοφός,        ΣΟΦΌΣ,         true,  true",
        "Müller,       MU\u0308LLER,  true,  false",
        "Müller,       Muller,        false, false",
        "ﬁn,           FIN,           true,  false",
        "\u212Aelvin,  kelvin,        true,  true",
        "ᾳ,            ΑΙ,            true,  false",
        "İz,           i\u0307z,      true,  false",
        "İz,           iz,            false, true",
        "ız,           Iz,            false, true"
    })
    void keysAreEqualAsUnicodeFoldsThem(String first, String second, boolean equal, boolean equalSimply) {
        Sheet sheet = words().build();
        Key key = new Key(sheet);
        Entry a = Entry.of(first);
        Entry b = Entry.of(second);

        assertThat(key.same(a, b)).isEqualTo(equal);
        assertThat(key.compare(a, b) == 0).isEqualTo(equal);
        assertThat(key.hash(a, 1) == key.hash(b, 1)).isEqualTo(equal);
        assertThat(key.identity(a).equals(key.identity(b))).isEqualTo(equal);
        assertThat(new Key(SimpleFolding.of(sheet)).same(a, b)).isEqualTo(equalSimply);
    }

    @Test
    void aPartOfTheKeyIsFoundAndDeletedInAnySpelling() {
        TableUnderTest streets =
                new TableUnderTest(words().data("v", FieldType.INT).key("n", FieldType.STRING));
        streets.put("{'word':'Straße','n':'A','v':1}{'word':'STRASSE','n':'a','v':2}{'word':'strasse','n':'A','v':3}");

        assertThat(streets.input("{'word':'Strasse'}")).containsExactly("found Straße,3,A", "found STRASSE,2,a");
        streets.table.indexes().build(1);
        assertThat(streets.delete("{'word':'STRAẞE','$match':true}")).hasSize(2);
        assertThat(streets.all()).isEmpty();
    }

    @Test
    void aPrefixIsMeasuredAsItIsFolded() {
        TableUnderTest prefixes = new TableUnderTest(words().match(Matching.Kind.PREFIX));
        prefixes.put("{'word':'Groß'}{'word':'gros'}{'word':'MASS'}{'word':'Mu'}{'word':'Tu\u0308'}");

        assertThat(prefixes.input("{'word':'GROSSE'}{'word':'Maßband'}{'word':'TÜR'}{'word':'Mu\u0308he'}"))
                .containsExactly("found Groß", "found MASS", "found Tu\u0308", "missed Mu\u0308he");
    }

    @Test
    void anotherSpellingOfAValueBeatsAWildcard() {
        TableUnderTest streets = new TableUnderTest(words().match(Matching.Kind.WILDCARD));
        streets.put("{'word':'Straße'}{'word':'*'}");

        assertThat(streets.input("{'word':'STRASSE'}{'word':'Weg'}")).containsExactly("found Straße", "found *");
    }
}
