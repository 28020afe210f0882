#define _GNU_SOURCE
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <libxml/parser.h>
#include <libxml/relaxng.h>
#include <libxml/schematron.h>
#include <libxml/xmlschemas.h>

enum { MAX_SIZE = 50000 };

static void ignore_message(void *context, const char *format, ...) { (void)context, (void)format; }

static void ignore_error(void *context, xmlErrorPtr error) { (void)context, (void)error; }

static xmlParserInputPtr load_nothing(const char *url, const char *id, xmlParserCtxtPtr parser) {
  (void)url, (void)id, (void)parser;
  return NULL;
}

static void validate_with_xsd(xmlDocPtr rules, xmlDocPtr document) {
  xmlSchemaParserCtxtPtr parser = xmlSchemaNewDocParserCtxt(rules);
  xmlSchemaPtr schema = xmlSchemaParse(parser);
  xmlSchemaFreeParserCtxt(parser);
  if (schema && document) {
    xmlSchemaValidCtxtPtr validator = xmlSchemaNewValidCtxt(schema);
    xmlSchemaValidateDoc(validator, document);
    xmlSchemaFreeValidCtxt(validator);
  }
  xmlSchemaFree(schema);
}

static void validate_with_relax_ng(xmlDocPtr rules, xmlDocPtr document) {
  xmlRelaxNGParserCtxtPtr parser = xmlRelaxNGNewDocParserCtxt(rules);
  xmlRelaxNGPtr schema = xmlRelaxNGParse(parser);
  xmlRelaxNGFreeParserCtxt(parser);
  if (schema && document) {
    xmlRelaxNGValidCtxtPtr validator = xmlRelaxNGNewValidCtxt(schema);
    xmlRelaxNGValidateDoc(validator, document);
    xmlRelaxNGFreeValidCtxt(validator);
  }
  xmlRelaxNGFree(schema);
}

static void validate_with_schematron(xmlDocPtr rules, xmlDocPtr document) {
  xmlSchematronParserCtxtPtr parser = xmlSchematronNewDocParserCtxt(rules);
  xmlSchematronPtr schema = xmlSchematronParse(parser);
  xmlSchematronFreeParserCtxt(parser);
  if (schema && document) {
    xmlSchematronValidCtxtPtr validator = xmlSchematronNewValidCtxt(schema, XML_SCHEMATRON_OUT_ERROR);
    xmlSchematronValidateDoc(validator, document);
    xmlSchematronFreeValidCtxt(validator);
  }
  xmlSchematronFree(schema);
}

static void validate(xmlDocPtr rules, xmlDocPtr document) {
  xmlNodePtr root = xmlDocGetRootElement(rules);
  if (!root || !root->ns) return;
  if (xmlStrEqual(root->ns->href, BAD_CAST "http://www.w3.org/2001/XMLSchema")) {
    validate_with_xsd(rules, document);
  } else if (xmlStrEqual(root->ns->href, BAD_CAST "http://relaxng.org/ns/structure/1.0")) {
    validate_with_relax_ng(rules, document);
  } else if (xmlStrEqual(root->ns->href, BAD_CAST "http://purl.oclc.org/dsdl/schematron")) {
    validate_with_schematron(rules, document);
  }
}

static xmlDocPtr parse(const uint8_t *start, const uint8_t *end, int options) {
  return xmlReadMemory((const char *)start, (int)(end - start), "input.xml", NULL, options | XML_PARSE_NOENT);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size == 0 || size > MAX_SIZE) return 0;
  xmlInitParser();
  xmlSetGenericErrorFunc(NULL, ignore_message);
  xmlSetStructuredErrorFunc(NULL, ignore_error);
  xmlSetExternalEntityLoader(load_nothing);

  const uint8_t *separator = memmem(data, size, "\n%%\n", 4);
  if (separator) {
    xmlDocPtr rules = parse(data, separator, 0);
    xmlDocPtr document = parse(separator + 4, data + size, 0);
    validate(rules, document);
    xmlFreeDoc(document);
    xmlFreeDoc(rules);
  } else {
    xmlFreeDoc(parse(data, data + size, XML_PARSE_DTDVALID));
  }
  xmlResetLastError();
  return 0;
}
