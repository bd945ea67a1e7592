package io.fencegate.gateway.edit.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fencegate.protocol.RefusedException;
import java.nio.charset.Charset;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JsonEditTest {
    /** Single quotes stand for double ones, and a pilcrow for a line break. */
    private static String json(String text) {
        return text.replace('\'', '"').replace("¶", "\n");
    }

    private static String apply(String file, String patch) {
        return new String(
                JsonEdit.BY_SHAPE.apply(json(file).getBytes(UTF_8), json(patch).getBytes(UTF_8)), UTF_8);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'n':9}                            | [{'op':'increment','path':'/n','value':1}]     | {'n':10}
            {'n':1e2}                          | [{'op':'increment','path':'/n','value':-100}]  | {'n':0}
            {'n':0.00000001}                   | [{'op':'increment','path':'/n','value':1e-8}]  | {'n':0.00000002}
            {'a':[-0,1.2345678e7,'😀\\u00e9']} | {'b':1.50}                                     | {'a':[-0,1.2345678e7,'😀\\u00e9'],'b':1.50}
            ``                                 | {'a': {'b': null}}                             | {'a':{}}
            ` ¶`                               | [{'op':'increment','path':'/n','value':1}]     | {'n':1}
            {'\\u0061':1,'b/~':2}              | [{'op':'move','from':'/a','path':'/b~1~0'}]    | {'b/~':1}
            {'a': 1}                           | {'b':[1,{'c':2}]}                              | {'a': 1, 'b': [1, {'c': 2}]}
            {'a': 1, 'b': 2, 'c': 3}¶          | {'a':null,'c':null}                            | {'b': 2}¶
            {¶  'a': 1¶}¶                      | {'b':{'c':[1]}}                                | {¶  'a': 1,¶  'b': {¶    'c': [¶      1¶    ]¶  }¶}¶
            {¶  'a': []¶}                      | [{'op':'add','path':'/a/-','value':{'b':1}}]   | {¶  'a': [¶    {¶      'b': 1¶    }¶  ]¶}
            {¶  'a': [1, 3]¶}                  | [{'op':'add','path':'/a/1','value':2}]         | {¶  'a': [1, 2, 3]¶}
            [¶ 1,¶ 2,¶ 3¶]                     | [{'op':'remove','path':'/2'},{'op':'remove','path':'/0'}] | [¶ 2¶]
            """)
    void anEditChangesOnlyWhatItNamesAndKeepsTheLayout(String file, String patch, String expected) {
        assertThat(apply(file, patch)).isEqualTo(json(expected));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'a':[5,6]}         | [{'op':'increment','path':'/a/01','value':1}] | '01' is no index of an array
            {'a':[5,6]}         | [{'op':'add','path':'/a/3','value':1}]        | nothing at '/a/3'
            {'a':1}             | [{'op':'increment','path':'a','value':1}]     | starts with a slash
            {'a':1}             | [{'op':'add','path':'/b'}]                    | lacks its 'value'
            {¶  'a': 1,¶}       | {'b':1}                                       | The file is not valid JSON: there is unexpected text at line 3, column 1.
            {'a':1}             | {'b':                                         | The patch is not valid JSON: it ends too early at line 1, column 6.
            {'a':1,'a':2}       | {'b':1}                                       | the name 'a' is repeated at line 1
            {'a':1}¶{'a':2}     | {'b':1}                                       | the second starts at line 2, column 1
            """)
    void aFailureSaysWhatIsWrongAndWhere(String file, String patch, String message) {
        assertThatThrownBy(() -> apply(file, patch))
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining(message);
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void aFileFromWindowsKeepsItsLineBreaksAndBecomesUtf8(String charset) {
        byte[] file = "\uFEFF{\r\n\t\"ä\": 1\r\n}\r\n".getBytes(Charset.forName(charset));

        assertThat(JsonEdit.BY_SHAPE.apply(file, "\uFEFF\uFEFF{\"b\":[2]}".getBytes(UTF_8)))
                .isEqualTo("{\r\n\t\"ä\": 1,\r\n\t\"b\": [\r\n\t\t2\r\n\t]\r\n}\r\n".getBytes(UTF_8));
    }
}
