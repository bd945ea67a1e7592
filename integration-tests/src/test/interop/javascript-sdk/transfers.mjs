// Uploads a file in parts, and uses a presigned PUT and GET. The arguments are the bucket, a key prefix and the file.
import { createReadStream, readFileSync } from "node:fs";
import { GetObjectCommand, PutObjectCommand, S3Client } from "@aws-sdk/client-s3";
import { Upload } from "@aws-sdk/lib-storage";
import { getSignedUrl } from "@aws-sdk/s3-request-presigner";

const [Bucket, prefix, file] = process.argv.slice(2);
const client = new S3Client({ endpoint: process.env.AWS_ENDPOINT_URL });

const large = { Bucket, Key: `${prefix}in-parts` };
await new Upload({ client, params: { ...large, Body: createReadStream(file) } }).done();
const { Body } = await client.send(new GetObjectCommand(large));
console.log("same bytes:", readFileSync(file).equals(await Body.transformToByteArray()));

const report = { Bucket, Key: `${prefix}report.pdf` };
const url = await getSignedUrl(client, new PutObjectCommand(report));
console.log("host:", new URL(url).hostname.replace(Bucket, "BUCKET"));
const put = await fetch(url, { method: "PUT", body: "sizes" });
console.log(`PUT: ${put.status} ${await put.text()}`.trim());

for (const name of ['filename="Größen.pdf"', "filename*=UTF-8''Gr%C3%B6%C3%9Fen.pdf"]) {
  const command = new GetObjectCommand({ ...report, ResponseContentDisposition: `attachment; ${name}` });
  const got = await fetch(await getSignedUrl(client, command));
  // fetch gives each byte of a header as a character, and browsers read those bytes as UTF-8.
  const disposition = Buffer.from(got.headers.get("content-disposition") ?? "", "latin1").toString();
  console.log(`GET: ${got.status} ${await got.text()}, ${disposition}`);
}
