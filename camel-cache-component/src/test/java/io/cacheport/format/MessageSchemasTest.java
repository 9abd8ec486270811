package io.cacheport.format;

import static io.cacheport.format.TableFixture.cache;
import static io.cacheport.format.TableFixture.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.networknt.schema.InputFormat;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import io.cacheport.sheet.Sheet;
import java.io.IOException;
import java.io.StringReader;
import java.util.List;
import javax.xml.transform.stream.StreamSource;
import javax.xml.validation.SchemaFactory;
import javax.xml.validation.Validator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.xml.sax.SAXException;

class MessageSchemasTest {
    private static final String EVERY_TYPE = """
            {'id':1,'text':'a','flag':true,'small':-3,'count':4,'ratio':1.5e20,'weight':0.1,'amount':19.90,
             'day':'2027-01-31','at':'2027-01-31T10:30:00+01:00','tags':{'a':[1]},'spec':'a<b c=\\'d\\'/>'}""";

    private final TableFixture table = new TableFixture(TableFixture.TYPES);

    @Test
    void realJsonRequestsAndRepliesAreValid() throws IOException {
        Schema schema = jsonSchema(TableFixture.TYPES);
        for (String request :
                List.of(EVERY_TYPE, "[{'id':2,'text':null},{'id':1,'$unset':['text']}]", "{'$all':true}", "[]")) {
            assertThat(schema.validate(json(request), InputFormat.JSON)).isEmpty();
            assertThat(schema.validate(table.send(Format.JSON, json(request)), InputFormat.JSON))
                    .isEmpty();
        }
        String ignored = new TableFixture(TableFixture.PRICES).send(Format.JSON, json("{'sku':'A','price':1}"));
        assertThat(jsonSchema(TableFixture.PRICES).validate(ignored, InputFormat.JSON))
                .isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"{'text':'a'}", "{'id':1,'txt':'a'}", "[{'id':1.5}]", "{'id':1,'small':40000}", "5"})
    void badJsonIsInvalidAndItsRejectionValid(String request) throws IOException {
        Schema schema = jsonSchema(TableFixture.TYPES);
        assertThat(schema.validate(json(request), InputFormat.JSON)).isNotEmpty();
        String rejection = table.answer(Format.JSON, json(request));
        assertThat(rejection).contains("rejected");
        assertThat(schema.validate(rejection, InputFormat.JSON)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "http://www.fiorano.com/SOA/bc/cache"})
    void realXmlRequestsAndRepliesAreValid(String namespace) throws Exception {
        Validator xsd = xsd(TableFixture.TYPES, namespace);
        table.ask(EVERY_TYPE);
        String root = "<Cache xmlns='" + namespace + "'>";
        for (String request : List.of(
                "<Cache><All/></Cache>",
                cache("<id>2</id>", "<amount>1.50</amount><text>a</text>"),
                "<Cache><CacheEntry match='true' unset='text day'><Keys><id>1</id></Keys></CacheEntry></Cache>")) {
            xsd.validate(source(request.replace("<Cache>", root)));
            xsd.validate(source(table.send(Format.XML, request.replace("<Cache>", root))));
        }
        String bad = cache("<id>x</id>", "").replace("<Cache>", root);
        assertThatThrownBy(() -> xsd.validate(source(bad))).isInstanceOf(SAXException.class);
        xsd.validate(source(table.answer(Format.XML, bad)));
    }

    @Test
    void nameThatIsNoXmlNameIsSpelledWithCodes() throws Exception {
        Sheet sheet = TableFixture.sheet("""
                {'name':'1st key','type':'int','key':true}, {'name':'größe/€','type':'int'},
                {'name':'a_x0020_b','type':'int'}, {'name':'a b','type':'int'}, {'name':'n:😀','type':'int'}""");
        TableFixture odd = new TableFixture(sheet);
        odd.ask("{'1st key':1,'größe/€':2,'a_x0020_b':3,'a b':4,'n:😀':5}");
        String reply = odd.send(Format.XML, "<Cache><All/></Cache>");
        assertThat(reply).contains("<_x0031_st_x0020_key>1<", "<größe_x002F__x20AC_>2<");
        xsd(sheet, "").validate(source(reply));

        TableFixture other = new TableFixture(sheet);
        other.send(Format.XML, reply);
        assertThat(other.entries()).isEqualTo(odd.entries());
    }

    private static Schema jsonSchema(Sheet sheet) {
        return SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
                .getSchema(new MessageSchemas(sheet).jsonSchema(), InputFormat.JSON);
    }

    private static Validator xsd(Sheet sheet, String namespace) throws SAXException {
        return SchemaFactory.newDefaultInstance()
                .newSchema(source(new MessageSchemas(sheet).xsd(namespace)))
                .newValidator();
    }

    private static StreamSource source(String xml) {
        return new StreamSource(new StringReader(xml));
    }
}
