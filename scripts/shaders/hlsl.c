// Compiles HLSL with Microsoft's libraries, which come with no program, using wgpu's flags.
//
// Usage: hlsl.exe PROFILE < FILE      cs_5_1 takes FXC, and any other profile DXC.

#define COBJMACROS
#include <d3dcompiler.h>
#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>

// MinGW has no header for DXC. These are the starts of its interfaces, whose blobs are like FXC's.
typedef struct {
    const void *text;
    SIZE_T size;
    UINT code_page;
} DxcBuffer;

typedef struct DxcResult {
    const struct {
        void *unknown[3];
        HRESULT(WINAPI *GetStatus)(struct DxcResult *, HRESULT *);
        void *GetResult;
        HRESULT(WINAPI *GetErrorBuffer)(struct DxcResult *, ID3DBlob **);
    } *methods;
} DxcResult;

typedef struct DxcCompiler3 {
    const struct {
        void *unknown[3];
        HRESULT(WINAPI *Compile)(struct DxcCompiler3 *, const DxcBuffer *, const wchar_t **, UINT32, void *,
                                 const GUID *, DxcResult **);
    } *methods;
} DxcCompiler3;

static const GUID DXC_COMPILER = {0x73e22d93, 0xe6ce, 0x47f3, {0xb5, 0xbf, 0xf0, 0x66, 0x4f, 0x39, 0xc1, 0xb0}};
static const GUID I_COMPILER_3 = {0x228b4687, 0x5a6a, 0x4730, {0x90, 0x0c, 0x97, 0x02, 0xb2, 0x20, 0x3f, 0x54}};
static const GUID I_RESULT = {0x58346cda, 0xdde7, 0x4497, {0x94, 0x61, 0x6f, 0x87, 0xaf, 0x5e, 0x06, 0x59}};

static void require(int holds, const char *what) {
    if (!holds) {
        printf("could not %s\n", what);
        exit(2);
    }
}

static void *load_function(const char *library, const char *name) {
    HMODULE module = LoadLibraryA(library);
    require(module != NULL, "load the compiler");
    return (void *)GetProcAddress(module, name);
}

static HRESULT with_fxc(DxcBuffer source, ID3DBlob **messages) {
    pD3DCompile compile = load_function("d3dcompiler_47.dll", "D3DCompile");
    ID3DBlob *code;
    return compile(source.text, source.size, "shader", NULL, NULL, "main", "cs_5_1", D3DCOMPILE_ENABLE_STRICTNESS, 0,
                   &code, messages);
}

static HRESULT with_dxc(DxcBuffer source, const wchar_t *profile, ID3DBlob **messages) {
    HRESULT(WINAPI * create)(const GUID *, const GUID *, DxcCompiler3 **) =
        load_function("dxcompiler.dll", "DxcCreateInstance");
    const wchar_t *flags[] = {L"-E", L"main", L"-T", profile, L"-HV", L"2018", L"-no-warnings", L"-Ges"};
    DxcCompiler3 *compiler;
    DxcResult *result;
    HRESULT status;
    require(SUCCEEDED(create(&DXC_COMPILER, &I_COMPILER_3, &compiler)), "start DXC");
    status = compiler->methods->Compile(compiler, &source, flags, ARRAYSIZE(flags), NULL, &I_RESULT, &result);
    require(SUCCEEDED(status) && SUCCEEDED(result->methods->GetStatus(result, &status)), "run DXC");
    result->methods->GetErrorBuffer(result, messages);
    return status;
}

int wmain(int count, wchar_t **arguments) {
    static char text[1 << 22];
    require(count == 2, "find one profile in the arguments");
    DxcBuffer source = {text, fread(text, 1, sizeof text, stdin), CP_UTF8};
    require(feof(stdin), "read the whole text");
    ID3DBlob *messages = NULL;
    int is_fxc = wcscmp(arguments[1], L"cs_5_1") == 0;
    HRESULT status = is_fxc ? with_fxc(source, &messages) : with_dxc(source, arguments[1], &messages);
    if (FAILED(status) && messages) {
        printf("%.*s\n", (int)ID3D10Blob_GetBufferSize(messages), (char *)ID3D10Blob_GetBufferPointer(messages));
    }
    return FAILED(status);
}
