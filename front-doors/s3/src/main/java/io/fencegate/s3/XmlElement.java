package io.fencegate.s3;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fencegate.protocol.ProblemException;
import java.io.StringReader;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;

/** An element of a request's XML, without namespaces and attributes. */
record XmlElement(String name, String text, List<XmlElement> children) {
    /** Enough for a thousand of the longest keys, or ten thousand parts with their checksums. */
    static final int MAX_BYTES = 4 << 20;

    private static final int MAX_DEPTH = 4;
    private static final int MAX_ELEMENTS = 60_000;

    /** Fails with {@code MalformedXML} unless the bytes are a small document with this root, and have no DTD. */
    static XmlElement parse(byte[] bytes, String root) {
        XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
        factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
        factory.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false);
        try {
            // Given bytes that are not UTF-8, the parser would print to standard error.
            String document =
                    UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString().replaceFirst("^\uFEFF", "");
            if (document.contains("<!DOCTYPE")) {
                throw malformed("it has a DTD");
            }
            XMLStreamReader reader = factory.createXMLStreamReader(new StringReader(document));
            reader.nextTag();
            XmlElement element = read(reader, 1, new AtomicInteger());
            while (reader.hasNext()) {
                reader.next();
            }
            if (!element.name.equals(root)) {
                throw malformed("its root must be " + root);
            }
            return element;
        } catch (XMLStreamException | CharacterCodingException e) {
            throw malformed("it is not well-formed UTF-8 XML");
        }
    }

    private static XmlElement read(XMLStreamReader reader, int depth, AtomicInteger count) throws XMLStreamException {
        if (depth > MAX_DEPTH || count.incrementAndGet() > MAX_ELEMENTS) {
            throw malformed("it has too many elements");
        }
        String name = reader.getLocalName();
        StringBuilder text = new StringBuilder();
        List<XmlElement> children = new ArrayList<>();
        while (reader.next() != XMLStreamConstants.END_ELEMENT) {
            if (reader.isStartElement()) {
                children.add(read(reader, depth + 1, count));
            } else if (reader.isCharacters()) {
                text.append(reader.getText());
            }
        }
        return new XmlElement(name, text.toString(), children);
    }

    static ProblemException malformed(String why) {
        return S3Error.MALFORMED_XML.because("The XML cannot be used: %s.", why);
    }

    /** Refuses any other child, which would otherwise be ignored. */
    XmlElement allowing(Set<String> names) {
        for (XmlElement child : children) {
            if (!names.contains(child.name)) {
                throw S3Error.NOT_IMPLEMENTED.because("Fencegate does not support %s in %s.", child.name, name);
            }
        }
        return this;
    }

    List<XmlElement> all(String childName) {
        return children.stream().filter(child -> child.name.equals(childName)).toList();
    }

    /** The text of the one child with this name, as it was sent. */
    Optional<String> optional(String childName) {
        List<XmlElement> found = all(childName);
        if (found.size() > 1 || found.stream().anyMatch(child -> !child.children.isEmpty())) {
            throw malformed(name + " may have one " + childName + ", with nothing but text in it");
        }
        return found.stream().map(XmlElement::text).findFirst();
    }

    String required(String childName) {
        return optional(childName).orElseThrow(() -> malformed(name + " needs a " + childName));
    }
}
