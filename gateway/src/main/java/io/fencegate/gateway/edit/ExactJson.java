package io.fencegate.gateway.edit;

import static io.fencegate.protocol.ProblemCode.EDIT_FAILED;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.StreamWriteConstraints;
import com.fasterxml.jackson.core.util.JsonParserDelegate;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.fencegate.protocol.ProblemCode;
import java.io.IOException;
import java.math.BigDecimal;

/** Reads and writes users' JSON so that no value changes: numbers keep every digit, and a repeated key is an error. */
final class ExactJson {
    /** Bounds the heap that a document takes, which its size in bytes does not. */
    private static final int MAX_TOKENS = 1_000_000;

    static final int MAX_DEPTH = 200;

    private static final ObjectMapper MAPPER = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxTokenCount(MAX_TOKENS)
                            .maxNestingDepth(MAX_DEPTH)
                            .build())
                    .streamWriteConstraints(StreamWriteConstraints.builder()
                            .maxNestingDepth(MAX_DEPTH)
                            .build())
                    .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                    .build())
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .build();

    private ExactJson() {}

    static JsonNode read(byte[] json, ProblemCode ifInvalid, String what) {
        try (JsonParser parser = new ExactNumbers(MAPPER.createParser(json))) {
            return MAPPER.readValue(parser, JsonNode.class);
        } catch (IOException e) {
            String reason = e instanceof JsonProcessingException syntax ? syntax.getOriginalMessage() : e.getMessage();
            throw ifInvalid
                    .because("%s is not JSON that can be edited: %s", what, reason)
                    .causedBy(e);
        }
    }

    static byte[] write(JsonNode document) {
        try {
            return MAPPER.writeValueAsBytes(document);
        } catch (JsonProcessingException e) {
            throw EDIT_FAILED
                    .because("The result cannot be stored: %s", e.getOriginalMessage())
                    .causedBy(e);
        }
    }

    /** Every fraction becomes a BigDecimal, except minus zero, which only a double can hold. */
    private static final class ExactNumbers extends JsonParserDelegate {
        ExactNumbers(JsonParser parser) {
            super(parser);
        }

        @Override
        public NumberTypeFP getNumberTypeFP() throws IOException {
            return getText().matches("-0(\\.0+)?") ? NumberTypeFP.DOUBLE64 : NumberTypeFP.BIG_DECIMAL;
        }

        @Override
        public BigDecimal getDecimalValue() throws IOException {
            return new AsWritten(getText());
        }
    }

    /** The patch library strips the zeros of the values that it adds, which would store 100.0 as 1E+2. */
    private static final class AsWritten extends BigDecimal {
        private static final long serialVersionUID = 1;

        AsWritten(String text) {
            super(text);
        }

        @Override
        public BigDecimal stripTrailingZeros() {
            return this;
        }
    }
}
